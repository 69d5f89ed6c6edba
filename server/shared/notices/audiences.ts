import type { NoticeTexts } from "./types";

export const audienceNotices = {} as const satisfies NoticeTexts;
