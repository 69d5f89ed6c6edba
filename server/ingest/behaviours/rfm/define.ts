// RFM is three behaviour tags and a derived tag on them, so its tiers can never lag behind its scores.

import { queryReader } from "#engine/event-store/query-reader";
import { isVisible } from "#engine/event-store/visible";
import { numberOf } from "#engine/rules/conditions/event-sql";
import type { Actor } from "#kernel/actor/actor";
import type { Stores } from "#kernel/stores";
import { changeTags } from "#library/tags/change";
import { columnsOfDerived, insertDefinedTag } from "#library/tags/derived";
import { sql } from "#platform/warehouse/sql";
import { type BehaviourDefinition, behaviourDefinitionSchema } from "#shared/behaviours";
import { CorralError } from "#shared/errors";
import {
  keyOfScore,
  type NewRfm,
  RFM_PARTS,
  RFM_TIERS,
  type RfmPart,
  withScores,
} from "#shared/rfm";
import { RFM_SOURCE, type TagDefinition } from "#shared/tags";
import { foldName } from "#shared/text";
import { insertBehaviour } from "../define";

const SUFFIXES: Record<NewRfm["language"], Record<RfmPart, string>> = {
  en: { recency: ": recency", frequency: ": frequency", monetary: ": monetary" },
  zh: { recency: "：最近一次", frequency: "：频次", monetary: "：金额" },
};

function defineScore(
  { event, where, amount, order, window }: NewRfm,
  part: RfmPart,
): BehaviourDefinition {
  const figures = {
    recency: { aggregate: "daysSinceLast" },
    frequency: order ? { aggregate: "distinct", property: order } : { aggregate: "count" },
    monetary: { aggregate: "sum", property: amount },
  };
  const windows = window ? [window] : [];
  return behaviourDefinitionSchema.parse({ event, where, windows, score: true, ...figures[part] });
}

function defineTiers(key: string): TagDefinition {
  return {
    type: "rules",
    match: "first",
    values: RFM_TIERS.map(({ value, recency, frequency }) => {
      const children = [
        withScores(key, "recency", recency),
        withScores(key, "frequency", frequency),
      ];
      return { value, rule: { version: 1, root: { type: "and", children } } };
    }),
  };
}

/** Without its properties everyone would score alike, and all would land in the lowest tiers. */
async function checkProperties({ catalog: reader, warehouse }: Stores, rfm: NewRfm): Promise<void> {
  const catalog = await reader.read();
  const { event } = rfm;
  const events = queryReader(catalog);
  const amount = events.property(event, rfm.amount);
  if (rfm.order) events.property(event, rfm.order);
  const missing = events.warnings[0]?.params.property;
  if (missing !== undefined) throw new CorralError("rfm.noProperty", { event, property: missing });
  if (amount.numeric) return;
  const numbers = await warehouse.rowsOfEveryShard(sql`
    SELECT 1 FROM events
    WHERE event = ${foldName(event)} AND isNotNull(${numberOf(amount)}) AND ${isVisible(warehouse, catalog)} LIMIT 1`);
  if (numbers.length === 0) throw new CorralError("rfm.noAmounts", { event, property: rfm.amount });
}

/** Makes all four tags or none. Returns the jobs that work the scores out. */
export async function createRfm(
  stores: Stores,
  actor: Actor,
  rfm: NewRfm,
): Promise<{ jobIds: string[] }> {
  const { key, name = key, description, category, restricted, event, cron, language } = rfm;
  await checkProperties(stores, rfm);
  return changeTags(stores, actor, async (transaction, catalog) => {
    const definition = defineTiers(key);
    const labels =
      language === "zh" ? RFM_TIERS.map(({ value, chinese }) => ({ value, label: chinese })) : [];
    const columns = {
      ...columnsOfDerived(definition),
      source: { type: RFM_SOURCE, name: event },
      order: RFM_TIERS.map(({ value }) => value),
      labels,
    };
    const naming = { key, name, description, category, restricted };
    await insertDefinedTag(transaction, actor, catalog, naming, columns, { definition });

    const jobIds: string[] = [];
    for (const part of RFM_PARTS) {
      const { jobId } = await insertBehaviour(transaction, actor, catalog, {
        key: keyOfScore(key, part),
        name: name + SUFFIXES[language][part],
        category,
        restricted,
        definition: defineScore(rfm, part),
        cron,
      });
      jobIds.push(jobId);
    }
    return { jobIds };
  }).finally(() => stores.jobs.wake());
}
