import type { NoticeTexts } from "./types";

export const destinationNotices = {
  "destination.notFound": {
    status: 404,
    en: "There is no destination called “{destination}”.",
    zh: "没有名为“{destination}”的目的地。",
  },
  "destination.nameTaken": {
    status: 409,
    en: "There is already a destination called “{name}”.",
    zh: "已存在名为“{name}”的目的地。",
  },
  "destination.typeChange": {
    en: "A destination’s type cannot change. Add another destination.",
    zh: "目的地的类型不能更改，请另外添加一个。",
  },
  "destination.secretsAgain": {
    en: "The settings have changed, so give these again: {fields}. A stored secret is only ever used with the settings that it was given for.",
    zh: "设置已更改，请重新填写：{fieldsZh}。已保存的密钥只会用于当初填写它时的设置。",
  },
  "destination.otherSecret": {
    en: "The secrets of “{name}” were encrypted under another CORRAL_SECRET. Edit the destination and give them again.",
    zh: "“{name}”的密钥是用另一个 CORRAL_SECRET 加密的。请编辑该目的地并重新填写。",
  },
  "destination.inUse": {
    status: 409,
    en: "“{name}” has {count, plural, one {a sync} other {# syncs}}. Delete {count, plural, one {that} other {those}} first.",
    zh: "“{name}”还有 {count, number} 个同步，请先删除它们。",
  },
  "destination.accountChange": {
    status: 409,
    en: "“{name}” has {count, plural, one {a sync} other {# syncs}} in its present account, which opt-outs could no longer reach. Add another destination for the other account.",
    zh: "“{name}”在当前账户中还有 {count, number} 个同步，更换账户后将无法再移除退订的用户。请为另一个账户另外添加目的地。",
  },
  "destination.placeChange": {
    status: 409,
    en: "“{name}” has {count, plural, one {a sync} other {# syncs}} that may have members at its present address, whom opt-outs could no longer reach. If none are left there, confirm the move. For another place, add another destination.",
    zh: "“{name}”有 {count, number} 个同步可能在当前地址留有成员，更换地址后将无法再移除其中退订的用户。如果旧地址已无残留，请确认迁移；如果是另一个位置，请另外添加目的地。",
  },
  "destination.isSending": {
    status: 409,
    en: "“{name}” is being sent to right now. Move it once that run has ended.",
    zh: "正在向“{name}”发送数据，请等这次运行结束后再迁移。",
  },
  "destination.sharedRemote": {
    status: 409,
    en: "A sync of another destination already fills “{remote}” at that address. Two would undo each other’s work, so delete one first.",
    zh: "另一个目的地的同步已在写入该地址的“{remote}”。两个同步会互相覆盖，请先删除其中一个。",
  },
  "destination.denied": {
    en: "“{name}” did not let Corral in: {reason} — {remedy}",
    zh: "“{name}”拒绝了 Corral 的访问：{reason}。{remedyZh}",
  },
  "destination.stopped": { en: "“{name}” refused: {reason}", zh: "“{name}”拒绝了请求：{reason}" },
  "destination.unavailable": {
    en: "“{name}” could not be reached, or had trouble of its own: {reason}",
    zh: "无法连接“{name}”，或其自身出现故障：{reason}",
  },
  "destination.throttled": {
    en: "“{name}” asks Corral to wait: {reason}",
    zh: "“{name}”要求 Corral 稍后再试：{reason}",
  },
  "sync.notFound": { status: 404, en: "There is no such sync.", zh: "该同步不存在。" },
  "sync.wrongPreset": {
    en: "“{name}” takes outputs of these presets only: {presets}.",
    zh: "“{name}”只接受以下预设的输出：{presets}。",
  },
  "sync.userFirst": {
    en: "“{name}” keeps one record for each ID, and users may share an address. To send tags or further IDs, make the user ID the first type of ID.",
    zh: "“{name}”为每个 ID 保存一条记录，而多个用户可能共用同一地址。如需发送标签或更多 ID，请把用户 ID 作为第一种 ID。",
  },
  "sync.whichRemote": {
    en: "Give the ID of an existing remote audience or the name of a new one, not both.",
    zh: "请提供已有远端人群的 ID，或新建人群的名称，二者只能选一。",
  },
  "sync.noSuchRemote": {
    en: "“{name}” has nothing with the ID {remote} that Corral could fill.",
    zh: "“{name}”中没有 ID 为 {remote} 且可由 Corral 写入的对象。",
  },
  "sync.remoteExists": {
    status: 409,
    en: "“{name}” already has “{remote}”. Choose it by its ID, {id}, or give another name.",
    zh: "“{name}”中已有“{remote}”。请按 ID（{id}）选择它，或换一个名称。",
  },
  "sync.remoteTaken": {
    status: 409,
    en: "Another sync already fills “{remote}” at “{name}”. Two would undo each other’s work, so give another name.",
    zh: "已有另一个同步在写入“{name}”中的“{remote}”。两个同步会互相覆盖，请换一个名称。",
  },
  "sync.several": {
    status: 409,
    en: "The audience goes to “{name}” in several ways: {remotes}. Name the remote audience that you mean.",
    zh: "该人群以多种方式发往“{name}”：{remotes}。请指明远端人群的名称。",
  },
  "sync.differs": {
    status: 409,
    en: "The audience already goes to “{remote}” at “{name}”, with other choices. Give another name, or delete that sync first.",
    zh: "该人群已按其他选项发往“{name}”中的“{remote}”。请换一个名称，或先删除那个同步。",
  },
  "sync.onlyForFiles": {
    en: "“{name}” takes no files. It is always sent the changes.",
    zh: "“{name}”不接收文件，始终只发送变更。",
  },
  "sync.badPattern": {
    en: "“{pattern}” is no pattern of file names. Use letters, digits, _, -, . and =, with / between folders, and any of '{date}', '{time}' and '{run}'.",
    zh: "“{pattern}”不是有效的文件名模式。请使用字母、数字、_、-、. 和 =，用 / 分隔文件夹，可包含 '{date}'、'{time}' 和 '{run}'。",
  },
  "sync.patternNeedsRun": {
    en: "Add and remove files must not replace earlier ones, so their names need '{run}'.",
    zh: "新增和移除文件不能覆盖之前的文件，因此文件名中必须包含 '{run}'。",
  },
  "sync.inTheWay": {
    status: 409,
    en: "It is sent to “{name}”. Delete that sync first, and choose whether to empty the remote audience.",
    zh: "它正发往“{name}”。请先删除该同步，并选择是否清空远端人群。",
  },
  "sync.needsPackage": {
    status: 409,
    en: "A sync still stands at this package, so it cannot be deleted.",
    zh: "仍有同步停留在该人群包上，无法删除。",
  },
  "sync.isEmptying": {
    status: 409,
    en: "This sync is being deleted, and is emptying its remote audience.",
    zh: "该同步正在删除，并正在清空远端人群。",
  },
  "sync.isPaused": {
    status: 409,
    en: "This sync is paused. Resume it first.",
    zh: "该同步已暂停，请先恢复。",
  },
  "sync.noPackage": {
    status: 409,
    en: "There is nothing to send yet. Run the delivery first.",
    zh: "还没有可发送的内容，请先运行投放。",
  },
  "sync.waitingForDelivery": { en: "Waiting for the delivery’s run", zh: "正在等待投放运行" },
  "sync.waitingForRun": { en: "Waiting for the run before", zh: "正在等待上一次运行结束" },
  "sync.planning": { en: "Working out what has changed", zh: "正在计算变更" },
  "sync.sending": {
    en: "Sent {done, number} of {total, number} rows",
    zh: "已发送 {done, number} / {total, number} 行",
  },
  "sync.uploading": {
    en: "Uploading file {file, number} of {files, number}",
    zh: "正在上传第 {file, number} / {files, number} 个文件",
  },
  "sync.waiting": {
    en: "Waiting {seconds, number} s, as “{name}” asks",
    zh: "按“{name}”的要求等待 {seconds, number} 秒",
  },
  "sync.recording": { en: "Recording what was accepted", zh: "正在记录已接受的数据" },
  "sync.refusesAll": {
    en: "“{name}” turned down {count, number} rows in a row, so the fault is unlikely to be theirs: {reason}",
    zh: "“{name}”连续拒绝了 {count, number} 行，问题很可能不在这些行本身：{reason}",
  },
  "sync.rejected": {
    en: "“{name}” rejected {count, plural, one {one row} other {# rows}}. The commonest reason: {reason}",
    zh: "“{name}”拒绝了 {count, number} 行。最常见的原因：{reason}",
  },
  "sync.refusedRemovals": {
    en: "“{name}” refuses to remove {count, plural, one {one row} other {# rows}}, so it may still have people who have left or opted out. Remove them there, and then give up on them on the sync’s page.",
    zh: "“{name}”拒绝移除 {count, number} 行，其中可能仍有已离开或已退订的人。请在该平台上手动移除，再到同步页面放弃这些行。",
  },
  "sync.remoteTrouble": { en: "“{name}” reports: {reason}", zh: "“{name}”报告：{reason}" },
  "sync.unknownMembers": {
    status: 409,
    en: "“{name}” may hold people who were added after the backup that this workspace was restored from. Opt-outs cannot reach them. Empty the remote audience there, and then confirm that on the sync’s page.",
    zh: "本工作区由备份恢复而来，“{name}”中可能有备份之后才添加的人，退订无法作用于他们。请在该平台上清空远端人群，再到同步页面确认。",
  },
  "restore.syncs": {
    en: "Nothing is sent to destinations until the workspace is resumed. Each sync then sends all its members again, which replaces a table. Any other may still hold people who were added after the backup, and keeps an alert open until you confirm that it does not.",
    zh: "在恢复运行之前，不会向目的地发送任何内容。恢复运行后，每个同步都会重新发送全部成员，数据表会被整体替换。其他目的地中可能仍有备份之后添加的人，在你确认之前告警将一直保留。",
  },
  "approval.awaited": {
    status: 409,
    en: "Nothing is sent to “{name}” until a second account approves it, on the page of the delivery “{delivery}”.",
    zh: "需由另一个账号在投放“{delivery}”的页面上批准后，才会发往“{name}”。",
  },
  "approval.changeAwaited": {
    en: "A change to the audience of “{delivery}” waits for approval. The approved version is sent meanwhile.",
    zh: "“{delivery}”的人群有变更等待批准。在此期间继续发送已批准的版本。",
  },
  "approval.nothingWaits": {
    status: 409,
    en: "Nothing of this delivery waits for approval.",
    zh: "该投放没有等待批准的内容。",
  },
  "approval.moved": {
    status: 409,
    en: "It has changed again since you looked. Look at it anew before you approve it.",
    zh: "您查看之后它又有变更，请重新查看后再批准。",
  },
  "approval.needsIt": {
    status: 409,
    en: "“{delivery}” runs by approved rules that use “{name}”. Have its change approved first.",
    zh: "“{delivery}”正按已审批的规则运行，而这些规则用到了“{name}”。请先完成其变更的审批。",
  },
  "approval.ownWork": {
    status: 403,
    en: "You made this sync or change, so a second account has to approve it.",
    zh: "该同步或变更由您发起，必须由另一个账号批准。",
  },
  "approval.needsAccount": {
    status: 403,
    en: "Only an account, or a key that an account has made, can approve.",
    zh: "只有账号，或由账号创建的密钥，才能批准。",
  },
} as const satisfies NoticeTexts;
