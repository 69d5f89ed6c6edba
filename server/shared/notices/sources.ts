import type { NoticeTexts } from "./types";

export const sourceNotices = {
  "source.notFound": {
    status: 404,
    en: "There is no source “{source}”.",
    zh: "不存在数据源“{source}”。",
  },
} as const satisfies NoticeTexts;
