// A load's layer says what its users have of their own. Where those are parts of merged users, its amendment also
// gives their persons the combined values, and clears the absorbed parts again.

import { type Batch, withBatch } from "#engine/event-store/batches";
import { mirrorEvents } from "#engine/event-store/mirror";
import { createAssignments, writeAssignments } from "#engine/layers/assignments";
import {
  ASSIGNMENT_COLUMNS,
  copyHeld,
  type Holding,
  isListedIn,
  shareCodes,
} from "#engine/layers/held";
import type { Publication } from "#engine/layers/outcome";
import type { Run } from "#engine/layers/run";
import { openWorkbench, type Workbench } from "#engine/layers/workbench";
import { CELL } from "#engine/persons/own-values";
import { isMember, isOutside, membersAtHome } from "#engine/rules/membership";
import type { SetNode } from "#engine/rules/sets";
import { partsTable } from "#platform/warehouse/schema";
import { among, type Sql, sql, tuple } from "#platform/warehouse/sql";
import { isWorkedOut, TRACKING_SOURCE } from "#shared/tags";
import { holdingsOfLoad, publishedHoldings } from "./holdings";
import { createOwnTable, inSlices, isFieldOf, storedOwn, storeOwn } from "./own-table";
import {
  concernsAllPersons,
  type FieldPolicy,
  policyOfTag,
  policyOfType,
  reserveTagIds,
  takesNewest,
} from "./policies";
import { writeCombined } from "./write-combined";

const EVERY_CODE = { from: 0, to: 2 ** 32 };

/** Those whose own values the load sets, if only to nothing. */
function usersOf({ sets }: Run, { newLayer, amendment, replace }: Publication): SetNode {
  const layers = [newLayer, amendment ?? []].flat().map((layer) => sets.stored(layer));
  const all = replace ? [sets.everyone, sets.grouped] : [];
  return sets.except(sets.or([...layers, ...all]), sets.erased);
}

/** A table of the own values that the load changes: the parts', and everyone's in a tag that takes the newest. */
async function findChanges(
  bench: Workbench,
  publication: Publication,
  policies: readonly FieldPolicy[],
  batch: number,
): Promise<Sql> {
  const { sets, catalog } = bench;
  const { buckets } = bench.stores.warehouse;
  const published = publishedHoldings(catalog, publication.newLayer);
  const before = await bench.createTable("own_before", ASSIGNMENT_COLUMNS, "code");
  const after = await bench.createTable("own_after", ASSIGNMENT_COLUMNS, "code");
  const users = usersOf(bench, publication);
  for (const isTimed of [false, true]) {
    const isWanted = ({ field }: Holding): boolean =>
      policies.some((own) => own.field === field && own.takesNewest === isTimed);
    const wanted = isTimed ? users : sets.and([users, sets.grouped]);
    if (wanted === sets.nobody) continue;
    const test = isMember(wanted, buckets);
    // Own values that the tag's new kind has no use for must be seen too, so that they are replaced.
    const earlier = published.map((own) => ({
      ...own,
      ownerNumber: policies.find(({ field }) => field === own.field)?.owner,
    }));
    await copyHeld(bench, before, earlier.filter(isWanted), test);
    await copyHeld(bench, after, holdingsOfLoad(publication).filter(isWanted), test);
  }

  // Layers may spell one value differently, so a label counts only where nothing else tells the values apart.
  const isSpelt = ({ field, isIdentifier }: FieldPolicy): boolean =>
    isIdentifier || published.some((own) => own.field === field && own.layers.length === 0);
  const digest = sql`sipHash64(number, key, if(${isFieldOf(policies, isSpelt)}, label, ''))`;
  const { merged } = catalog.workspace.everyone;
  const isPart = merged ? isListedIn(partsTable(merged.absorbed.allocation)) : sql`false`;
  const isTracked = Number(publication.source.type === TRACKING_SOURCE);
  const sides = sql`(SELECT *, false AS isAfter FROM ${before} UNION ALL SELECT *, true FROM ${after})`;
  const renewed = publication.newLayer.tags.flatMap(({ field, renewed: codes = [] }) =>
    [...codes].map((code) => tuple(code, field)),
  );
  const changes = await createOwnTable(bench, "own_changes");
  await inSlices(
    bench,
    sides,
    (slice) => sql`INSERT INTO ${changes}
      SELECT code, field, ${batch}, ${isPart} AS isPart, ${isTracked} AND empty(given), if(isPart, given, [])
      FROM (
        SELECT code, field, groupUniqArrayIf(${CELL}, isAfter) AS given FROM ${sides} WHERE ${slice}
        GROUP BY code, field
        HAVING arraySort(groupUniqArrayIf(${digest}, isAfter)) != arraySort(groupUniqArrayIf(${digest}, NOT isAfter))
          OR (code, field) IN ${among("Tuple(UInt32, UInt32)", renewed)})`,
  );
  return changes;
}

/** Writes a layer for the `users`, a table of codes, on top of which the load's own amendment is repeated. */
async function writeOnTop(
  bench: Workbench,
  publication: Publication,
  users: Sql,
  combined?: { assignments: Sql; several: ReadonlySet<number> },
): Promise<Publication["amendment"]> {
  const { newLayer, amendment, replace } = publication;
  const { sets, catalog } = bench;
  const { warehouse } = bench.stores;
  const assignments = await createAssignments(bench);
  await bench.run(sql`INSERT INTO ${assignments} (code) SELECT code FROM ${users}`);
  if (combined)
    await bench.run(sql`INSERT INTO ${assignments} SELECT * FROM ${combined.assignments}`);
  if (amendment) {
    const others = sets.except(sets.stored(amendment), sets.grouped);
    await bench.run(
      sql`INSERT INTO ${assignments} (code) SELECT code FROM ${membersAtHome(warehouse, others, EVERY_CODE)}`,
    );
    const isOther = isOutside(sets, sets.grouped, warehouse.buckets);
    await copyHeld(bench, assignments, holdingsOfLoad({ newLayer: amendment }), isOther);
  }
  const tags = (amendment ?? newLayer).tags.map((tag) => ({
    ...tag,
    multiple: policyOfTag(catalog, tag, replace).multiple || !!combined?.several.has(tag.field),
  }));
  const written = await writeAssignments(bench, tags, newLayer.identifiers);
  return { withdrawals: 0, kept: 0, ...amendment, ...written };
}

async function combineLoaded(
  bench: Workbench,
  publication: Publication,
  touched: SetNode | undefined,
  batch: Batch,
): Promise<Publication> {
  const { catalog, stores } = bench;
  const { newLayer, amendment, replace } = publication;
  const tagIds = await reserveTagIds(stores.db, catalog, newLayer.tags);
  const policies = [
    ...(amendment ?? newLayer).tags.map((tag) => ({
      ...policyOfTag(catalog, tag, replace, tagIds),
      field: tag.field,
    })),
    ...newLayer.identifiers.map(({ type, field }) => ({ ...policyOfType(type), field })),
  ];
  const own = await findChanges(bench, publication, policies, batch.number);
  await storeOwn(bench, policies, batch.number, own);
  const { merged } = catalog.workspace.everyone;
  if (!merged || !touched) return { ...publication, parts: { batch, tagIds } };

  const parts = partsTable(merged.absorbed.allocation);
  const persons = sql`SELECT person FROM ${parts}
    WHERE code IN (SELECT code FROM ${membersAtHome(stores.warehouse, touched, EVERY_CODE)})`;
  const users = await shareCodes(
    bench,
    "concerned",
    sql`SELECT code FROM ${parts} WHERE person IN (${persons})`,
  );
  const all = await createOwnTable(bench, "own");
  await bench.run(sql`INSERT INTO ${all} SELECT * FROM ${own} WHERE whileMerged`);
  await bench.run(
    sql`INSERT INTO ${all} SELECT * FROM ${storedOwn(bench, policies, isListedIn(users))}
      WHERE (code, field) NOT IN (SELECT code, field FROM ${own} WHERE whileMerged)`,
    { allow_push_predicate_ast_for_distributed_subqueries: 0 },
  );
  const combined = await writeCombined(bench, policies, all, parts);
  const onTop = await writeOnTop(bench, publication, users, combined);
  return { ...publication, amendment: onTop, parts: { batch, tagIds } };
}

type Publish<Result> = (publication: Publication) => Promise<Result>;

async function countIn(run: Run, set: SetNode): Promise<number> {
  return set === run.sets.nobody ? 0 : ((await run.count(set))[0] ?? 0);
}

/** Copies the load's events of absorbed parts to their persons. Any fields that it has are of new users. */
async function withMirrors<Result>(
  run: Run,
  publication: Publication,
  eventBatch: number,
  publish: Publish<Result>,
): Promise<Result> {
  const { sets, stores, catalog, signal, options } = run;
  const { warehouse } = stores;
  const { grouping } = catalog.workspace;
  if (!grouping || sets.absorbed === sets.nobody) return publish(publication);
  const rows = sql`batch = ${eventBatch} AND ${isMember(sets.absorbed, warehouse.buckets)}`;
  if ((await warehouse.countOnEveryShard(sql`events WHERE ${rows}`, options)) === 0)
    return publish(publication);
  const { absorbed, mirror } = grouping;
  return withBatch(stores, "import", signal, async (batch) => {
    const parts = partsTable(absorbed.allocation);
    await mirrorEvents(warehouse, { rows, parts, batch: batch.number, mirror }, options);
    return publish({ ...publication, parts: { batch, tagIds: new Map() } });
  });
}

/** For values that were worked out before a merge. The next refresh will see the persons. */
async function withoutAbsorbed(run: Run, publication: Publication): Promise<Publication> {
  const { sets, stores } = run;
  const absorbed = sets.and([sets.stored(publication.newLayer), sets.absorbed]);
  if ((await countIn(run, absorbed)) === 0) return publication;
  const users = membersAtHome(stores.warehouse, absorbed, EVERY_CODE);
  const amendment = await writeOnTop(await openWorkbench(run, "segment"), publication, users);
  return { ...publication, amendment };
}

/** Hands `publish` the publication as merged users need it on top of the run's catalog. */
export async function withParts<Result>(
  run: Run,
  publication: Publication,
  publish: Publish<Result>,
): Promise<Result> {
  const { sets, stores, catalog, signal } = run;
  const { newLayer, amendment, replace, source } = publication;
  const { tags, identifiers, eventBatch } = newLayer;
  if (eventBatch !== undefined) return withMirrors(run, publication, eventBatch, publish);
  if (tags.length + identifiers.length === 0) return publish(publication);
  if (isWorkedOut(source)) return publish(await withoutAbsorbed(run, publication));

  const parts = concernsAllPersons(catalog, (amendment ?? newLayer).tags, replace)
    ? sets.except(sets.grouped, sets.erased)
    : sets.and([usersOf(run, publication), sets.grouped]);
  const touched = (await countIn(run, parts)) > 0 ? parts : undefined;
  if (!touched && !tags.some((tag) => takesNewest(catalog, tag))) return publish(publication);
  return withBatch(stores, "import", signal, async (batch) =>
    publish(await combineLoaded(await openWorkbench(run, "segment"), publication, touched, batch)),
  );
}
