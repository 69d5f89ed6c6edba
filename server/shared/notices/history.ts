import { AT_NODE } from "./events";
import type { NoticeText } from "./types";

export const historyNotices = {
  "history.comparing": { en: "Finding what changed", zh: "正在查找变化" },
  "history.off": {
    en: `No history is kept of “{tag}”${AT_NODE.en}. An admin can switch it on, from that day on.`,
    zh: `“{tag}”未保留历史${AT_NODE.zh}。管理员可以开启，从开启当天起生效。`,
  },
  "history.tooEarly": {
    en: `The history of “{tag}” goes back to {from}, so its values on {day} are not known${AT_NODE.en}.`,
    zh: `“{tag}”的历史最早到 {from}，因此无法得知 {day} 的取值${AT_NODE.zh}。`,
  },
  "history.future": {
    en: `{day} has not come yet, so “{tag}” has no values as of then${AT_NODE.en}.`,
    zh: `{day} 尚未到来，“{tag}”没有截至该日的取值${AT_NODE.zh}。`,
  },
  "history.notOfTags": {
    en: `“{tag}” has no history${AT_NODE.en}: a derived tag has one only if its rules read nothing but the present values of tags.`,
    zh: `“{tag}”没有历史${AT_NODE.zh}：派生标签的规则必须只读取标签的当前取值，才能有历史。`,
  },
  "history.tooMuch": {
    en: "The histories of all tags together can be kept for {limit, number} days, and this would make {days, number}. Keep some for less long.",
    zh: "所有标签的历史合计最多保留 {limit, number} 天，此操作将达到 {days, number} 天。请缩短部分标签的保留时间。",
  },
  "history.inUse": {
    status: 409,
    en: "{dependants} would lose the past values of “{tag}” that {count, plural, one {it reads} other {they read}}. Change {count, plural, one {that} other {those}} first.",
    zh: "{dependants} 将无法再读取“{tag}”的历史取值，请先修改这 {count, number} 项。",
  },
  "history.wouldBeLost": {
    status: 409,
    en: "This would change the kind, the case or the dimensions of “{tag}”, and its history could no longer be read. Switch that off first.",
    zh: "此操作会改变“{tag}”的类型、大小写规则或维度，其历史将无法再读取。请先关闭历史。",
  },
  "history.tooMuchRead": {
    en: "The rule asks too much of tags’ histories. Its conditions on the past can read {layers, number} days of change in all, and look for {lookUps, number} values in them.",
    zh: "该规则读取的标签历史过多。其历史条件合计最多可读取 {layers, number} 天的变化，并在其中查找 {lookUps, number} 个取值。",
  },
  "history.severalValues": {
    en: "A user may have several values of “{tag}”, and is then in a flow from each earlier one to each later one.",
    zh: "一个用户可能有多个“{tag}”取值，此时每个先前取值到每个后来取值的流向都会计入该用户。",
  },
  "history.badPeriod": {
    en: "The earlier day, {from}, must come before the later one, {to}.",
    zh: "起始日 {from} 必须早于结束日 {to}。",
  },
} as const satisfies Record<string, NoticeText>;
