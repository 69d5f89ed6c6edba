import type { NoticeTexts } from "./types";

export const operationNotices = {} as const satisfies NoticeTexts;
