import type { QualityRule as RuleRow } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";
import { type QualitySettings, qualitySettingsSchema } from "#shared/quality";

/** Tags that are loaded from files and sources. Behaviour tags swing with their windows. */
export const EVERY_TAG = "tag:*";
/** Sources of events and lookup tables. One of users is watched through its tags. */
export const EVERY_TABLE = "source:*";

const HALVED = { test: { type: "volume", fall: 50, from: 20 }, action: "block" };
const BUILT_IN = [
  { id: "tag-coverage", subject: EVERY_TAG, ...HALVED },
  { id: "table-rows", subject: EVERY_TABLE, ...HALVED },
];

export type Rule = Omit<RuleRow, "test" | "action"> & QualitySettings;

export function isBuiltIn({ subject }: Pick<Rule, "subject">): boolean {
  return subject === EVERY_TAG || subject === EVERY_TABLE;
}

export function settingsOf({ name, test, action, enabled, cron }: RuleRow): QualitySettings {
  return qualitySettingsSchema.parse({ name, test, action, enabled, cron });
}

/** The built-in rules, and those on the `subjects`, or on anything. */
export async function loadRules(db: Transaction, subjects?: readonly string[]): Promise<Rule[]> {
  const rows = await db.qualityRule.findMany({
    where: subjects && { subject: { in: [EVERY_TAG, EVERY_TABLE, ...subjects] } },
    orderBy: [{ createdAt: "asc" }, { id: "desc" }],
  });
  if (rows.filter(isBuiltIn).length >= BUILT_IN.length)
    return rows.map((row) => ({ ...row, ...settingsOf(row) }));
  await db.qualityRule.createMany({ data: BUILT_IN, skipDuplicates: true });
  return loadRules(db, subjects);
}

/** A subject's own rule on volume takes the built-in one's place, even if it is turned off. */
export function rulesOn(rules: readonly Rule[], subject: string, builtIn?: string): Rule[] {
  const own = rules.filter((rule) => rule.subject === subject);
  const inherited = own.some(({ test }) => test.type === "volume")
    ? []
    : rules.filter((rule) => rule.subject === builtIn);
  return [...inherited, ...own].filter(({ enabled }) => enabled);
}
