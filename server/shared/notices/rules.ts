import type { NoticeTexts } from "./types";

export const ruleNotices = {} as const satisfies NoticeTexts;
