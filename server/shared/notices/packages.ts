import type { NoticeTexts } from "./types";

export const packageNotices = {
  "package.notFound": { status: 404, en: "There is no such package.", zh: "该人群包不存在。" },
  "package.notReady": {
    status: 409,
    en: "The package has not been built yet.",
    zh: "人群包尚未生成。",
  },
  "package.noIdentifiers": {
    en: "No {type} identifiers have been imported, so the package would be empty.",
    zh: "尚未导入任何 {type} 标识，人群包将为空。",
  },
  "package.freezing": { en: "Freezing the members", zh: "正在冻结成员" },
  "package.writing": { en: "Writing the file", zh: "正在写入文件" },
  "link.notFound": { status: 404, en: "There is no such link.", zh: "该链接不存在。" },
  "link.expired": { status: 410, en: "This link has expired.", zh: "该链接已过期。" },
  "link.revoked": { status: 410, en: "This link was revoked.", zh: "该链接已被撤销。" },
} as const satisfies NoticeTexts;
