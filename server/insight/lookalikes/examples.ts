// Draws the users that a model learns from and is tested on, and reads their features.

import { chunk } from "es-toolkit";
import type { Run } from "#engine/layers/run";
import { ordinalList } from "#engine/layers/table";
import { planScans } from "#engine/layers/value-counts";
import { openWorkbench, type Workbench } from "#engine/layers/workbench";
import { compileMembers } from "#engine/rules/compile";
import { isMemberIn } from "#engine/rules/membership";
import type { SetNode } from "#engine/rules/sets";
import { layerRows } from "#platform/warehouse/schema";
import { among, array, join, raw, type Sql, sql, tuple, unionAll } from "#platform/warehouse/sql";
import { type FeatureTag, selectFeatureNames, TAGS_PER_STATEMENT } from "./features";

const MOST_PER_GROUP = 80_000;
/** Values of all examples together, which is what memory and training time follow. */
const MOST_VALUES = 6_000_000;
const FEATURES = { most: 5000, perTag: 300, fewestUsers: 5 };

export interface Feature {
  readonly tag: number;
  readonly name: string;
  readonly spelling: string;
}

export interface Example {
  /** Positions of the groups that it was drawn from. */
  readonly groups: readonly number[];
  readonly heldOut: boolean;
  /** Positions in `features`. */
  readonly features: readonly number[];
}

export interface Population {
  readonly users: SetNode;
  readonly size: number;
}

const lotOf = (purpose: string): Sql => sql`cityHash64(${purpose}, code)`;
const IS_HELD_OUT = sql`${lotOf("held out")} % 4 = 0`;

/** About `most` users of each group, and the same ones each time. */
async function draw(
  run: Run,
  bench: Workbench,
  groups: readonly Population[],
  most: number,
): Promise<Sql> {
  const { warehouse } = run.stores;
  const drawn = await bench.createEverywhere("drawn", sql`code UInt32, part UInt8`);
  for (const [part, { users, size }] of groups.entries()) {
    await warehouse.runOnEveryShard(
      sql`INSERT INTO ${drawn} SELECT code, ${part}
        FROM (SELECT arrayJoin(bitmapToArray(members)) AS code FROM (${compileMembers(users, warehouse.buckets, { from: 0, to: 2 ** 32 })}))
        WHERE ${lotOf("drawn")} % ${size} < ${most}`,
      run.options,
    );
  }
  return drawn;
}

/** Fills `cells` with the `code`, `tag`, `name` and `label` of the users' values. */
async function writeCells(
  { sets, stores: { warehouse } }: Run,
  bench: Workbench,
  cells: Sql,
  tags: readonly FeatureTag[],
  users: SetNode,
): Promise<void> {
  const scans = planScans(
    sets,
    tags.map(({ tag }) => tag),
  ).map(({ layer, overridden, layers }) => {
    const lists = layers.map(
      ({ field }) =>
        sql`arrayMap(ordinal -> ${raw(field * 2 ** 32)} + ordinal, ${ordinalList(field)})`,
    );
    const shown = isMemberIn(sets, layer, sets.except(users, overridden), warehouse.buckets);
    return sql`SELECT code, ${layer.allocation} AS version, arrayJoin(arrayConcat(${join(lists)})) AS cell
      FROM ${layerRows(...layers)} WHERE ${shown}`;
  });
  // The examples are on the right, where the join builds its table: a tag may have millions of values.
  await bench.run(sql`
    INSERT INTO ${cells} SELECT code, tag, name, label
    FROM (SELECT *, bitShiftLeft(toUInt64(field), 32) + ordinal AS cell FROM (${selectFeatureNames(tags)})) AS named
    JOIN (SELECT * FROM ${warehouse.gathered(unionAll(scans))}) AS held USING (version, cell)`);
}

/** The examples come in random order. The held-out ones have no say in which features are kept. */
export async function readExamples(
  run: Run,
  tags: readonly FeatureTag[],
  groups: readonly Population[],
  onProgress: (fraction: number) => void,
): Promise<{ features: Feature[]; examples: Example[] }> {
  const { sets, stores, catalog } = run;
  const stored = tags.flatMap(({ tag }) => tag.layers);
  const { values } = await stores.warehouse.home.row<{ values: number }>(
    sql`SELECT sum(users) AS values FROM tag_values
      WHERE (version, field) IN ${among(
        "Tuple(UInt32, UInt32)",
        stored.map(({ allocation, field }) => tuple(allocation, field)),
      )}`,
    run.options,
  );
  const affordable = (MOST_VALUES * catalog.workspace.everyone.users) / values / groups.length;
  const bench = await openWorkbench(run, "scratch");
  const drawn = await draw(run, bench, groups, Math.ceil(Math.min(MOST_PER_GROUP, affordable)));
  const users = sets.stored(await run.storeCodes(bench.allocation, drawn));

  const cells = await bench.createTable(
    "cells",
    sql`code UInt32, tag UInt32, name String, label String`,
    "tuple()",
  );
  const batches = chunk(tags, TAGS_PER_STATEMENT);
  for (const [index, batch] of batches.entries()) {
    onProgress(index / batches.length);
    await writeCells(run, bench, cells, batch, users);
  }
  const features = await bench.rows<Feature>(sql`
    SELECT tag, name, min(label) AS spelling FROM ${cells} WHERE NOT ${IS_HELD_OUT}
    GROUP BY tag, name HAVING count() >= ${FEATURES.fewestUsers}
    ORDER BY count() DESC, tag, name LIMIT ${FEATURES.perTag} BY tag LIMIT ${FEATURES.most}`);
  if (features.length === 0) return { features, examples: [] };

  const names = array(
    "String",
    features.map(({ tag, name }) => `${tag} ${name}`),
  );
  const positions = array("Int32", [...features.keys()]);
  const examples = await bench.rows<Example>(sql`
    SELECT groupUniqArrayIf(part, position < -1) AS groups, toBool(${IS_HELD_OUT}) AS heldOut, arraySort(groupUniqArrayIf(position, position >= 0)) AS features
    FROM (
      SELECT code, part, toInt32(-2) AS position FROM ${stores.warehouse.whole(drawn)}
      UNION ALL
      SELECT code, 0, toInt32(transform(concat(toString(tag), ' ', name), ${names}, ${positions}, -1)) FROM ${cells})
    GROUP BY code ORDER BY ${lotOf("order")}`);
  return { features, examples };
}
