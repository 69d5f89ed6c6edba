import { IntlMessageFormat } from "intl-messageformat";
import { z } from "zod";
import { accountNotices } from "./accounts";
import { adPlatformNotices } from "./ad-platforms";
import { analysisNotices } from "./analyses";
import { audienceNotices } from "./audiences";
import { connectionNotices } from "./connections";
import { deliveryNotices } from "./deliveries";
import { destinationNotices } from "./destinations";
import { eventNotices } from "./events";
import { formulaNotices } from "./formulas";
import { historyNotices } from "./history";
import { identityNotices } from "./identity";
import { importNotices } from "./imports";
import { insightNotices } from "./insight";
import { lookupNotices } from "./lookups";
import { metricNotices } from "./metrics";
import { operationNotices } from "./operations";
import { packageNotices } from "./packages";
import { platformNotices } from "./platform";
import { priorityNotices } from "./priorities";
import { privacyNotices } from "./privacy";
import { qualityNotices } from "./quality";
import { reportNotices } from "./reports";
import { ruleNotices } from "./rules";
import { sourceNotices } from "./sources";
import { storeNotices } from "./stores";
import { streamNotices } from "./streams";
import { tagNotices } from "./tags";
import { taskNotices } from "./tasks";
import type { NoticeText } from "./types";
import { userNotices } from "./users";
import { warehouseNotices } from "./warehouse";

export const noticeTexts = {
  ...platformNotices,
  ...warehouseNotices,
  ...importNotices,
  ...tagNotices,
  ...historyNotices,
  ...ruleNotices,
  ...audienceNotices,
  ...accountNotices,
  ...packageNotices,
  ...adPlatformNotices,
  ...storeNotices,
  ...deliveryNotices,
  ...destinationNotices,
  ...privacyNotices,
  ...insightNotices,
  ...reportNotices,
  ...sourceNotices,
  ...userNotices,
  ...identityNotices,
  ...eventNotices,
  ...lookupNotices,
  ...analysisNotices,
  ...formulaNotices,
  ...operationNotices,
  ...connectionNotices,
  ...streamNotices,
  ...taskNotices,
  ...priorityNotices,
  ...qualityNotices,
  ...metricNotices,
} as const;

export type NoticeCode = keyof typeof noticeTexts;
export type NoticeParams = Readonly<Record<string, string | number>>;

/** An error, a warning or a step of a job. The code and parameters let each reader see it in their language. */
export const noticeSchema = z
  .object({
    code: z.string(),
    message: z.string().describe("The notice in English"),
    params: z.record(z.string(), z.union([z.string(), z.number()])),
    node: z.string().optional().describe("The `id` of the rule node it is about, or its path"),
  })
  .meta({ id: "Notice" });
export type Notice = z.infer<typeof noticeSchema>;

// Parsing a text takes far longer than filling it in.
const formats = new Map<string, IntlMessageFormat>();

function format(text: NoticeText, params: NoticeParams, locale: string): string {
  const template = locale.startsWith("zh") ? text.zh : text.en;
  const key = `${locale} ${template}`;
  const parsed =
    formats.get(key) ?? new IntlMessageFormat(template, locale, {}, { ignoreTag: true });
  formats.set(key, parsed);
  return String(parsed.format(params));
}

export function notice(code: NoticeCode, params: NoticeParams = {}, node?: string): Notice {
  const message = format(noticeTexts[code], params, "en");
  return { code, message, params, ...(node === undefined ? {} : { node }) };
}

/** A stored notice may carry a code that no longer exists; its English text still says what happened. */
export function translateNotice({ code, params, message }: Notice, locale: string): string {
  return Object.hasOwn(noticeTexts, code)
    ? format(noticeTexts[code as NoticeCode], params, locale)
    : message;
}
