import type { NoticeTexts } from "./types";

export const userNotices = {
  "user.notFound": {
    status: 404,
    en: "No user has the ID “{id}”. User IDs keep their case and leading zeros.",
    zh: "不存在 ID 为“{id}”的用户。用户 ID 区分大小写，并保留前导零。",
  },
} as const satisfies NoticeTexts;
