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
} as const satisfies NoticeTexts;
