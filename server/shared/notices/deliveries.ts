import type { NoticeTexts } from "./types";

export const deliveryNotices = {
  "delivery.needsTag": {
    status: 409,
    en: "“{tag}” is a column in an output of these deliveries: {deliveries}. Remove those outputs first.",
    zh: "“{tag}”是以下投放的输出中的一列：{deliveries}。请先移除这些输出。",
  },
  "delivery.notFound": { status: 404, en: "There is no such delivery.", zh: "该投放不存在。" },
  "delivery.nameTaken": {
    status: 409,
    en: "There is already a delivery called “{name}”.",
    zh: "已存在名为“{name}”的投放。",
  },
  "delivery.sharesOff": {
    en: "The arms add up to {total, number}%. They must add up to 100%.",
    zh: "各分组的比例之和为 {total, number}%，必须等于 100%。",
  },
  "delivery.armTwice": { en: "Two arms are called “{name}”.", zh: "有两个分组都叫“{name}”。" },
  "delivery.noSuchArm": {
    en: "The delivery has no arm called “{name}”.",
    zh: "该投放没有名为“{name}”的分组。",
  },
  "delivery.holdoutInOutput": {
    en: "“{name}” is a holdout, so it goes in no package.",
    zh: "“{name}”是对照组，不能进入任何人群包。",
  },
  "delivery.noArmChosen": {
    en: "An output needs at least one arm that is not a holdout.",
    zh: "输出至少需要一个非对照分组。",
  },
  "delivery.armsAreFixed": {
    en: "The delivery has {count, plural, =0 {no arms} one {one arm} other {# arms}}. Arms can be renamed and given other shares, but not added or removed.",
    zh: "该投放有 {count, number} 个分组。分组可以改名或调整比例，但不能增删。",
  },
  "delivery.noSuchOutput": { status: 404, en: "There is no such output.", zh: "该输出不存在。" },
  "delivery.tooManyOutputs": {
    en: "A delivery has at most {limit, number} outputs.",
    zh: "一个投放最多有 {limit, number} 个输出。",
  },
  "delivery.splitting": { en: "Assigning newcomers to arms", zh: "正在为新成员分组" },
  "snapshot.notFound": { status: 404, en: "There is no such snapshot.", zh: "该快照不存在。" },
  "snapshot.inUse": {
    status: 409,
    en: "A package or a delivery is made from this snapshot. Delete that first.",
    zh: "有人群包或投放基于该快照，请先删除它们。",
  },
  "snapshot.noMovement": {
    status: 409,
    en: "This snapshot has no earlier run to be compared with.",
    zh: "该快照没有可供比较的上一次运行。",
  },
  "schedule.badCron": {
    en: "“{cron}” is not a cron expression of five fields: {reason}",
    zh: "“{cron}”不是有效的五段式 cron 表达式：{reason}",
  },
  "schedule.neverDue": {
    en: "The cron expression “{cron}” names no moment that recurs.",
    zh: "cron 表达式“{cron}”没有可重复的触发时刻。",
  },
  "webhook.notFound": { status: 404, en: "There is no such webhook.", zh: "该 Webhook 不存在。" },
  "webhook.credentialsInUrl": {
    en: "The address may not hold a user name or password. Check each call’s signature instead.",
    zh: "地址中不能包含用户名或密码。请改为校验每次调用的签名。",
  },
  "delivery.held": {
    status: 409,
    en: "The run is held: it would take “{name}” from {before, number} members to {after, number}. Links go on serving the last package, less any opt-outs. Release the run on the delivery’s page, or correct the audience.",
    zh: "本次运行已被拦下：它会使“{name}”的成员从 {before, number} 变为 {after, number}。链接继续提供上一个人群包（已剔除退订者）。请在投放页面放行，或修正人群。",
  },
  "delivery.notHeld": {
    status: 409,
    en: "This delivery has no held run.",
    zh: "该投放没有被拦下的运行。",
  },
  "delivery.holdMoved": {
    status: 409,
    en: "The held run now has {after, number} members. Look at it again before you release it.",
    zh: "被拦下的运行现有 {after, number} 名成员，请重新确认后再放行。",
  },
  "audience.isHoldout": {
    status: 409,
    en: "“{name}” is the record of who is held out of {dependants}. Delete {count, plural, one {that} other {those}} first.",
    zh: "“{name}”记录着 {dependants} 的对照组成员，请先删除它们。",
  },
  "audience.isHoldoutOfSnapshots": {
    status: 409,
    en: "“{name}” is the record of who is held out of {snapshots, plural, one {a snapshot} other {# snapshots}} and of packages made from there. Delete those first, or archive it.",
    zh: "“{name}”记录着 {snapshots, number} 个快照及其人群包的对照组成员。请先删除它们，或改为归档。",
  },
} as const satisfies NoticeTexts;
