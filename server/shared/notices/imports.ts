import type { NoticeTexts } from "./types";

export const importNotices = {} as const satisfies NoticeTexts;
