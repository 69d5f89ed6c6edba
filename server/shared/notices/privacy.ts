import type { NoticeTexts } from "./types";

export const privacyNotices = {
  "privacy.whichIds": {
    en: "Give either a list of IDs or an upload.",
    zh: "请提供 ID 列表或上传的文件，二者择一。",
  },
  "privacy.unusableEntries": {
    en: "{count, plural, one {One entry is} other {# entries are}} empty, too long or rounded by a spreadsheet, and so cannot be acted on. The first is in row {line, number}.",
    zh: "有 {count, number} 条记录为空、过长或被电子表格取整，无法处理。第一条在第 {line, number} 行。",
  },
  "consent.needs": {
    status: 409,
    en: "The consent rule of {presets} is built on “{name}”. Change that rule first.",
    zh: "{presets} 的授权规则依赖“{name}”，请先修改该规则。",
  },
  "consent.broken": {
    en: "The consent rule of {preset} cannot be evaluated, so nobody may be sent. An admin must mend it.",
    zh: "{preset} 的授权规则无法计算，因此不能输出任何用户。请管理员修复。",
  },
  "erasure.tooMany": {
    en: "One erasure takes at most {limit, number} IDs. Split the file.",
    zh: "一次最多删除 {limit, number} 个 ID，请拆分文件。",
  },
  "erasure.hiding": { en: "Taking the users out of all counts", zh: "正在将用户移出所有计数" },
  "erasure.rebuilding": {
    en: "Rebuilding the packages that held them",
    zh: "正在重新生成包含这些用户的人群包",
  },
  "erasure.purging": { en: "Removing the erased users’ rows", zh: "正在清除已删除用户的数据行" },
  "erasure.notRebuilt": {
    en: "Package {id} could not be rebuilt, and its links answer 503 until it is: {reason}",
    zh: "人群包 {id} 未能重新生成，在此之前其链接将返回 503：{reason}",
  },
  "privacy.wrongType": {
    en: "The entries are to be {type, select, user {user IDs} email {e-mail addresses} phone {phone numbers} other {{type} IDs}}, but {count, number} of {total, number} {count, plural, one {is} other {are}} not: row {row, number} looks like {shape, select, email {an e-mail address} phone {a phone number} device {a device ID} other {something else}}. They would match nobody, so nothing was changed. Check the ID type.",
    zh: "这些记录应为{type, select, user {用户 ID} email {电子邮箱} phone {手机号} other { {type} ID}}，但 {total, number} 条中有 {count, number} 条不是：第 {row, number} 行看起来是{shape, select, email {电子邮箱} phone {手机号} device {设备 ID} other {其他内容}}。它们不会匹配任何人，因此未做任何更改。请检查 ID 类型。",
  },
  "privacy.someOfWrongType": {
    en: "The entries are to be {type, select, user {user IDs} email {e-mail addresses} phone {phone numbers} other {{type} IDs}}, but {count, number} of {total, number} {count, plural, one {is} other {are}} not, and will match nobody: row {row, number} looks like {shape, select, email {an e-mail address} phone {a phone number} device {a device ID} other {something else}}. Send those again under their own type.",
    zh: "这些记录应为{type, select, user {用户 ID} email {电子邮箱} phone {手机号} other { {type} ID}}，但 {total, number} 条中有 {count, number} 条不是，不会匹配任何人：第 {row, number} 行看起来是{shape, select, email {电子邮箱} phone {手机号} device {设备 ID} other {其他内容}}。请按其实际类型重新提交。",
  },
  "privacy.pastedTable": {
    en: "Every line has the same number of cells, as a table does, and its other columns must not be taken for IDs. Give the IDs alone, one a line, or upload the table and name its column of IDs.",
    zh: "每一行的单元格数量都相同，看起来是表格，其他列不能当作 ID。请只提供 ID（每行一个），或上传表格并指定 ID 列。",
  },
  "ledger.notWritten": {
    en: "It is in effect, but could not be written to the ledger yet, so a restore would not know of it. Corral keeps trying: {reason}",
    zh: "已生效，但尚未写入台账，恢复备份时将无法得知。Corral 会继续重试：{reason}",
  },
  "ledger.missing": {
    en: "The ledger of erasures and opt-outs was not found{place, select, none {} other { at {place}}}. Without it, those who were erased or opted out after this backup would come back. Name it with --ledger FILE, or restore without it with --no-ledger.",
    zh: "未找到删除与退订台账{place, select, none {} other {（{place}）}}。没有它，在此备份之后被删除或退订的用户将会恢复。请用 --ledger FILE 指定，或用 --no-ledger 在没有台账的情况下恢复。",
  },
  "ledger.foreign": {
    en: "{place} is not the ledger of this workspace.",
    zh: "{place} 不是此工作区的台账。",
  },
  "ledger.damaged": {
    en: "The ledger {place} is damaged at line {line, number}.",
    zh: "台账 {place} 的第 {line, number} 行已损坏。",
  },
  "ledger.older": {
    en: "The ledger {place} is older than the backup, so it cannot say what happened afterwards. Name a newer one with --ledger FILE, or restore without one with --no-ledger.",
    zh: "台账 {place} 早于此备份，无法反映其后的变化。请用 --ledger FILE 指定较新的台账，或用 --no-ledger 在没有台账的情况下恢复。",
  },
  "ledger.cutShort": {
    en: "The ledger ends in the middle of an entry, which was left out. Check the last erasure or opt-out.",
    zh: "台账在一条记录的中途结束，该记录未被应用。请核对最后一次删除或退订。",
  },
  "ledger.skipped": {
    en: "No ledger was applied. Erase and suppress again whoever asked for it after the backup was taken.",
    zh: "未应用台账。请重新删除或屏蔽在备份之后提出请求的用户。",
  },
  "ledger.applying": { en: "Applying the ledger", zh: "正在应用台账" },
  "workspace.paused": {
    status: 409,
    en: "This workspace was restored from a backup, so it runs no schedule, calls no webhook and sends to no destination. Run `corral resume` once it has replaced the original.",
    zh: "此工作区由备份恢复，因此不会运行定时任务，不会调用 Webhook，也不会向目的地发送。在它取代原工作区之后，请运行 `corral resume`。",
  },
  "personal.guarded": {
    status: 403,
    en: "The values of “{name}” are personal, so only operators, admins and keys with the scope identifiers:read see them. If they are not, an admin can mark them as not personal.",
    zh: "“{name}”的取值属于个人信息，只有运营、管理员和拥有 identifiers:read 权限的密钥可以查看。如果不是，管理员可以将其标记为非个人信息。",
  },
  "personal.column": {
    status: 403,
    en: "“{tag}” is personal, so exporting it as a column takes the scope identifiers:export.",
    zh: "“{tag}”属于个人信息，将其作为列导出需要 identifiers:export 权限。",
  },
  "personal.unknownProperty": {
    status: 404,
    en: "The event “{event}” has no property “{property}”.",
    zh: "事件“{event}”没有属性“{property}”。",
  },
} as const satisfies NoticeTexts;
