import type { NoticeTexts } from "./types";

export const tagNotices = {} as const satisfies NoticeTexts;
