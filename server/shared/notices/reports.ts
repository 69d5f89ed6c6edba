import type { NoticeTexts } from "./types";

export const reportNotices = {
  "tgi.emptyAudience": {
    en: "“{audience}” has no members, so it has no shares and no TGI.",
    zh: "“{audience}”没有成员，因此没有占比和 TGI。",
  },
  "tgi.emptyBaseline": {
    en: "The baseline has no members, so there is nothing to compare with.",
    zh: "基准人群没有成员，无法比较。",
  },
  "tgi.tooManyRows": {
    en: "These tags have more than {limit, number} values. Ask for fewer tags, or for their most common values (top).",
    zh: "这些标签的取值超过 {limit, number} 个。请减少标签，或只查看最常见的取值（top）。",
  },
} as const satisfies NoticeTexts;
