// Scores users in the engine, from the forward view.

import { chunk } from "es-toolkit";
import { storeLowest } from "#activation/snapshots/shape";
import { LOT } from "#engine/counts/members";
import type { Run } from "#engine/layers/run";
import { ordinalList } from "#engine/layers/table";
import { planScans } from "#engine/layers/value-counts";
import { openWorkbench } from "#engine/layers/workbench";
import { compileMembers } from "#engine/rules/compile";
import { isMemberIn } from "#engine/rules/membership";
import type { SetNode } from "#engine/rules/sets";
import type { StoredSet } from "#kernel/catalog/catalog";
import { isSecret } from "#kernel/catalog/view";
import { fieldColumn, layerRows } from "#platform/warehouse/schema";
import { among, array, bound, join, raw, type Sql, sql, unionAll } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import {
  type FeatureTag,
  selectFeatureNames,
  TAGS_PER_STATEMENT,
  type WeighedTag,
} from "./features";

/** Weights become whole numbers, so that a sum is the same in any order. */
const SCALE = 10_000;
/** Scores past this, in log odds, are ties. It leaves a score 20 bits. */
const HIGHEST_SCORE = 2 ** 19 - 1;
const CODES_AT_ONCE = 2 ** 22;

type Weighed = FeatureTag & Pick<WeighedTag, "weights">;

/** The ordinals of one field that have a weight. For a range, it is the lowest one. */
interface Stored {
  readonly ordinals: number[];
  readonly names: string[];
}

export function findTags({ catalog }: Run, weighed: readonly WeighedTag[]): Weighed[] {
  return weighed.map(({ id, key, kind, edges, weights }) => {
    const tag = catalog.tags.find((candidate) => candidate.id === id);
    if (tag?.kind !== kind || isSecret(catalog, tag))
      throw new CorralError("lookalike.outdated", { tag: key });
    return { tag, edges, weights };
  });
}

/** The weighted values that are stored, by allocation and field. */
async function locateFeatures(run: Run, tags: readonly Weighed[]): Promise<Map<string, Stored>> {
  const located = new Map<string, Stored>();
  for (const batch of chunk(tags, TAGS_PER_STATEMENT)) {
    const choices = batch.filter(({ tag }) => tag.kind === "choice");
    const choiceIds = choices.map(({ tag }) => tag.id);
    const wanted = choices.flatMap(({ weights }) => weights.map(([name]) => name));
    const rows = await run.stores.warehouse.home.rows<Stored & { version: number; field: number }>(
      sql`SELECT version, field, groupArray(first) AS ordinals, groupArray(name) AS names FROM (
          SELECT version, field, name, min(ordinal) AS first, tag IN ${among("UInt32", choiceIds)} AS isChoice
          FROM (${selectFeatureNames(batch)}) WHERE NOT isChoice OR name IN ${among("String", wanted)}
          GROUP BY version, field, name, isChoice, if(isChoice, ordinal, 0)
        ) GROUP BY version, field`,
      run.options,
    );
    for (const row of rows) located.set(`${row.version} ${row.field}`, row);
  }
  return located;
}

/** What a row's values in one field add to its score. */
function termOf({ tag, weights }: Weighed, field: number, { ordinals, names }: Stored): Sql {
  const byName = new Map(weights);
  const points = array(
    "Int32",
    names.map((name) => Math.round((byName.get(name) ?? 0) * SCALE)),
  );
  // Merged values share a feature, which is known by the first of their ordinals.
  const firsts = array(
    "UInt32",
    names.map((name) => ordinals[names.indexOf(name)]),
  );
  const all = array("UInt32", ordinals);
  const featureOf = (ordinal: Sql): Sql => {
    if (tag.kind !== "choice")
      return sql`roundDown(toUInt32(${ordinal}), ${array("UInt32", [0, ...ordinals])})`;
    return tag.mergesByKey.size > 0
      ? sql`transform(toUInt32(${ordinal}), ${all}, ${firsts}, toUInt32(0))`
      : ordinal;
  };
  const pointsOf = (feature: Sql): Sql =>
    sql`transform(toUInt32(${feature}), ${all}, ${points}, 0)`;
  if (!tag.multiple) return pointsOf(featureOf(fieldColumn(field)));
  const features = sql`arrayMap(ordinal -> ${featureOf(raw("ordinal"))}, ${ordinalList(field)})`;
  const mayRepeat = tag.kind !== "choice" || tag.mergesByKey.size > 0;
  return sql`arraySum(feature -> ${pointsOf(raw("feature"))}, ${mayRepeat ? sql`arrayDistinct(${features})` : features})`;
}

/** Stores the `size` candidates who score highest. Ties are settled at random, the same way each time. */
export async function storeBest(
  run: Run,
  tags: readonly Weighed[],
  { candidates, size }: { candidates: SetNode; size: number },
  onProgress: (fraction: number) => void,
): Promise<StoredSet> {
  const { sets, catalog } = run;
  const { warehouse } = run.stores;
  const { buckets } = warehouse;
  const located = await locateFeatures(run, tags);
  const scans = planScans(
    sets,
    tags.map(({ tag }) => tag),
  ).flatMap(({ layer, overridden, layers }) => {
    const terms = layers.flatMap(({ field }) => {
      const stored = located.get(`${layer.allocation} ${field}`);
      const isOwn = ({ tag }: Weighed): boolean =>
        tag.layers.some((own) => own.allocation === layer.allocation && own.field === field);
      const owner = tags.find(isOwn);
      return stored && owner ? termOf(owner, field, stored) : [];
    });
    const shown = isMemberIn(sets, layer, sets.except(candidates, overridden), buckets);
    return chunk(terms, TAGS_PER_STATEMENT).map(
      (batch) =>
        sql`SELECT code, toInt64(${join(batch, " + ")}) AS points FROM ${layerRows(...layers)} WHERE ${shown}`,
    );
  });

  const bench = await openWorkbench(run, "members");
  const lots = await bench.createEverywhere("lots", sql`code UInt32, lot UInt64`);
  const highest = bound("Int64", HIGHEST_SCORE);
  const step = Math.max(CODES_AT_ONCE, buckets.size);
  for (let from = 0; from < catalog.workspace.codeEnd; from += step) {
    onProgress(from / catalog.workspace.codeEnd);
    const to = from + step;
    const rows = unionAll([
      // A candidate none of whose values has a weight is scored too.
      sql`SELECT arrayJoin(bitmapToArray(members)) AS code, toInt64(0) AS points FROM (${compileMembers(candidates, buckets, { from, to })})`,
      ...scans.map((scan) => sql`${scan} AND code >= ${from} AND code < ${to}`),
    ]);
    await warehouse.runOnEveryShard(
      sql`INSERT INTO ${lots}
        SELECT code, bitShiftLeft(toUInt64(${highest} - clamp(sum(points), -${highest}, ${highest})), 44) + ${LOT}
        FROM (${rows}) GROUP BY code`,
      run.options,
    );
  }
  return storeLowest(run, bench, lots, size);
}
