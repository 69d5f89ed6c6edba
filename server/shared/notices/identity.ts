import type { NoticeTexts } from "./types";

export const identityNotices = {
  "merge.whichUsers": {
    en: "Say whom to merge in one way: a file, pairs, or identifier types.",
    zh: "请用一种方式指定要合并的用户：文件、配对或标识类型。",
  },
  "merge.tooManyPairs": {
    en: "A file may have up to {limit, number} pairs. Split it.",
    zh: "一个文件最多可有 {limit, number} 组配对，请拆分该文件。",
  },
  "merge.allRejected": { en: "Nobody was merged. {reason}", zh: "未合并任何用户。{reason}" },
  "merge.alreadyOne": {
    en: "{rows, plural, one {# row names} other {# rows name}} users who are one already.",
    zh: "{rows, number} 行中的用户已经是同一个人。",
  },
  "merge.noIdentifiers": {
    en: "No user has an identifier of the type {type}, so it joined nobody.",
    zh: "没有用户拥有 {type} 类型的标识，因此它未合并任何用户。",
  },
  "merge.heldBack": {
    en: "{count, plural, one {# shared value or group was} other {# shared values or groups were}} held back, and joined nobody. The report lists them.",
    zh: "有 {count, number} 个共用的取值或分组被拦下，未用于合并。详见报告。",
  },
  "merge.notFound": { status: 404, en: "There is no merge “{id}”.", zh: "不存在合并“{id}”。" },
  "merge.undone": {
    status: 409,
    en: "The merge “{id}” has been undone already.",
    zh: "合并“{id}”已被撤销。",
  },
  "merge.notMerged": {
    status: 409,
    en: "That ID is not merged with any other.",
    zh: "该 ID 未与其他 ID 合并。",
  },
  "merge.alreadySame": {
    status: 409,
    en: "Those IDs are one user. Split one of them off first.",
    zh: "这两个 ID 是同一个用户，请先拆分出其中一个。",
  },
  "merge.noReport": {
    status: 404,
    en: "That report is gone. Only the latest are kept, and an erasure deletes them all.",
    zh: "该报告已不存在。系统只保留最近的报告，删除用户时会清除全部报告。",
  },
  "merge.noSuchException": {
    status: 404,
    en: "It has been removed already.",
    zh: "该项已被移除。",
  },
  "merge.sameId": {
    status: 400,
    en: "That is one ID twice. Give two users.",
    zh: "两次填写的是同一个 ID，请填写两个不同的用户。",
  },
  "merge.blankValue": {
    status: 400,
    en: "Give the value to block. A blank never joins anybody.",
    zh: "请填写要屏蔽的值。空值不会合并任何用户。",
  },
  "merge.unreadablePhone": {
    status: 400,
    en: "That cannot be read as a phone number, so it would block nothing. Write it with “+” and its country code.",
    zh: "无法识别为电话号码，屏蔽不会生效。请加上“+”和国家/地区代码。",
  },
  "merge.tooManyExceptions": {
    status: 409,
    en: "There may be up to {limit, number} of these. Remove some first.",
    zh: "此类条目最多 {limit, number} 条，请先移除一些。",
  },
  "merge.searching": { en: "Finding shared values: {type}", zh: "正在查找共用的取值：{type}" },
  "merge.reading": { en: "Reading the users’ values", zh: "正在读取用户的取值" },
  "merge.combining": { en: "Combining their values", zh: "正在合并取值" },
  "merge.movingEvents": { en: "Gathering their events", zh: "正在归集事件" },
  "merge.mendingHistory": { en: "Separating their past values", zh: "正在分离历史取值" },
  "merge.countingAudiences": { en: "Counting the saved audiences", zh: "正在计算已保存的人群" },
  "rollback.merged": {
    status: 409,
    en: "{merges, plural, one {A merge has} other {# merges have}} been made since that import. Undo {merges, plural, one {it} other {them}} on the Identity page first.",
    zh: "该次导入之后进行过 {merges, number} 次合并，请先在“身份”页面撤销。",
  },
  "rollback.regrouped": {
    status: 409,
    en: "That import cannot be rolled back, since users have been merged or separated on top of it.",
    zh: "该次导入之后，用户在其基础上被合并或拆分过，因此无法回滚。",
  },
  "lift.inSeveralArms": {
    en: "{count, plural, one {# merged user is} other {# merged users are}} in several arms, and left out.",
    zh: "有 {count, number} 个合并后的用户同时属于多个分组，已被排除。",
  },
} as const satisfies NoticeTexts;
