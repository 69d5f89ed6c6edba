import type { NoticeTexts } from "./types";

export const reportNotices = {} as const satisfies NoticeTexts;
