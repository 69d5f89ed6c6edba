import type { NoticeTexts } from "./types";

export const packageNotices = {} as const satisfies NoticeTexts;
