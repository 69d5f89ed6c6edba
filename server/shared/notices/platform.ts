import type { NoticeTexts } from "./types";

export const platformNotices = {
  internal: {
    status: 500,
    en: "Something went wrong on the server. Its log has the details.",
    zh: "服务器出错，详情请查看服务器日志。",
  },
  "request.invalid": {
    status: 400,
    en: "The request is not valid: {reason}",
    zh: "请求无效：{reason}",
  },
} as const satisfies NoticeTexts;
