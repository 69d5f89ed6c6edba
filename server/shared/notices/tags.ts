import type { NoticeTexts } from "./types";

export const tagNotices = {
  "tag.notFound": { status: 404, en: "There is no tag “{tag}”.", zh: "不存在标签“{tag}”。" },
  "tag.notOrdered": {
    en: "“{tag}” is not a number or date tag.",
    zh: "“{tag}”不是数值或日期标签。",
  },
  "tag.inUse": {
    status: 409,
    en: "The kind of “{tag}” cannot change while these audiences use it: {audiences}.",
    zh: "以下人群正在使用“{tag}”，因此不能更改其类型：{audiences}。",
  },
  "identifier.unknownType": {
    en: "“{type}” is not an identifier type. The types are {known}.",
    zh: "“{type}”不是已知的标识类型。可用类型：{known}。",
  },
} as const satisfies NoticeTexts;
