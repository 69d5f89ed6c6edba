// Stores the messages that have gathered, all or nothing.

import { withBatch } from "#engine/event-store/batches";
import { keepNames } from "#engine/event-store/names";
import { allOf, withWorkbench } from "#engine/layers/workbench";
import { readPersons } from "#engine/persons/persons";
import { isCommitted } from "#engine/rules/conditions/event-sql";
import type { Catalog } from "#kernel/catalog/catalog";
import { changeCatalog } from "#kernel/catalog/change";
import { unattended } from "#kernel/jobs/context";
import type { Stores } from "#kernel/stores";
import type { Transaction } from "#platform/db/types";
import { insertRows } from "#platform/warehouse/insert";
import { among, array, elementsOf, raw, sql } from "#platform/warehouse/sql";
import { TRACKING_SOURCE } from "#shared/tags";
import { concernsAllPersons } from "../../publishing/parts/policies";
import { publishLayer } from "../../publishing/publish";
import { publishSmall } from "../../publishing/publish-small";
import { recordAnswers } from "../../withdrawals/standing";
import { recordTracking } from "./delay";
import { recordDiscards } from "./discards";
import type { Discard, Message } from "./messages";
import { type Sorted, sortMessages } from "./sort";
import { isTag } from "./traits";
import { planUpdate, toSmallLoad, writeUpdate } from "./update";
import { findNewcomers } from "./users";

/** Copies what each newly linked ID did before to its user. Later events go there directly. */
async function adoptEvents(
  { warehouse }: Stores,
  { workspace }: Catalog,
  { links, names, consentTest }: Sorted,
  batch: number,
): Promise<void> {
  if (links.size === 0) return;
  const { events, grouping } = workspace;
  const ids = array("String", [...links.keys()]);
  const rows = sql`FROM anonymous_events WHERE anonymous IN ${elementsOf(ids)} AND ${isCommitted(events)}`;
  const found = await warehouse.home.rows<{ event: string }>(sql`SELECT DISTINCT event ${rows}`);
  if (found.length === 0) return;
  for (const { event } of found) names.add({ key: event, name: event, properties: [] });
  // An event that was stored before its consent rule was set must not give consent to whoever is linked to it.
  const signature = sql`hex(sipHash128(event, toString(properties)))`;
  const doubtful = found.some(({ event }) => consentTest.keys.includes(event))
    ? await warehouse.home.rows<{ event: string; properties: object; signature: string }>(
        sql`SELECT event, properties, ${signature} AS signature ${rows} AND event IN ${among("String", consentTest.keys)}`,
      )
    : [];
  const barred = doubtful
    .filter(({ event, properties }) =>
      consentTest.mayGive(event, new Map(Object.entries(properties))),
    )
    .map((row) => row.signature);
  const isAllowed =
    barred.length > 0 ? sql`${signature} NOT IN ${among("String", barred)}` : sql`1`;
  await warehouse.home.run(sql`
    INSERT INTO ${warehouse.spread(raw("events"))}
    SELECT ${batch}, 0, transform(anonymous, ${ids}, ${array("UInt32", [...links.values()])}, toUInt32(0)) AS code,
      event, time, properties, 0 ${rows} AND ${isAllowed}`);

  const persons = await readPersons(warehouse, workspace);
  const ofAbsorbed = [...links].filter(([, code]) => persons.personOf(code) !== code);
  if (!grouping || ofAbsorbed.length === 0) return;
  const absorbedIds = array(
    "String",
    ofAbsorbed.map(([anonymous]) => anonymous),
  );
  const personCodes = array(
    "UInt32",
    ofAbsorbed.map(([, code]) => persons.personOf(code)),
  );
  await warehouse.home.run(sql`
    INSERT INTO ${warehouse.spread(raw("events"))}
    SELECT ${batch}, 0, transform(anonymous, ${absorbedIds}, ${personCodes}, toUInt32(0)) AS code,
      event, time, properties, ${grouping.mirror} ${rows} AND ${isAllowed} AND anonymous IN ${elementsOf(absorbedIds)}`);
}

/** A merge waits for a flush, and a flush for a merge, so the copies for persons can be written with the events. */
async function writeRows(
  stores: Stores,
  catalog: Catalog,
  sorted: Sorted,
  batch: number,
): Promise<void> {
  const { warehouse } = stores;
  const persons = await readPersons(warehouse, catalog.workspace);
  const mirror = catalog.workspace.grouping?.mirror;
  const copies = sorted.events.flatMap((row) => {
    const code = persons.personOf(row.code);
    return code === row.code ? [] : { ...row, code, mirror };
  });
  const tables = [
    [warehouse.spread(raw("events")), [...sorted.events, ...copies]],
    [raw("anonymous_events"), sorted.anonymous],
    [raw("anonymous_links"), [...sorted.links].map(([anonymous, code]) => ({ anonymous, code }))],
    [raw("anonymous_withdrawals"), sorted.waiting],
    [raw("message_ids"), sorted.messageIds.map((id) => ({ id }))],
  ] as const;
  return allOf([
    adoptEvents(stores, catalog, sorted, batch),
    ...tables.map(([table, rows]) =>
      insertRows(
        warehouse.home,
        table,
        rows.map((row) => ({ batch, ...row })),
      ),
    ),
  ]);
}

/** When it returns, the messages are on disk and in every count that starts from then on. */
export async function flush(
  stores: Stores,
  received: readonly (Message | Discard)[],
): Promise<void> {
  const { warehouse } = stores;
  const context = unattended(stores);
  const { signal } = context;
  const messages = received.filter((each): each is Message => !("reason" in each));
  const firstAt = received.reduce((first, each) => Math.min(first, each.receivedAt), Date.now());
  await withBatch(stores, "intake", signal, async (batch) => {
    const catalog = (await stores.catalog.read()).whole;
    const sorted = await sortMessages(stores, catalog, messages, signal);
    const planning = findNewcomers(warehouse, catalog, [...sorted.codes]).then((newcomers) =>
      planUpdate(stores, catalog, sorted.traits, newcomers),
    );
    await allOf([
      planning.then(({ answers }) => recordAnswers(warehouse, catalog, answers, batch.number)),
      writeRows(stores, catalog, sorted, batch.number),
      recordDiscards(warehouse, [
        ...received.filter((each) => "reason" in each),
        ...sorted.discards,
      ]),
    ]);
    const update = await planning;

    async function commit(transaction: Transaction): Promise<void> {
      await batch.commit(transaction);
      await keepNames(transaction, sorted.names.list());
      await recordTracking(transaction, firstAt);
    }
    if (update.codes.length === 0) return changeCatalog(stores, commit);

    const terms = { replace: false, source: { type: TRACKING_SOURCE, name: "identify" } };
    const isSmall = update.codes.length * update.targets.length <= stores.settings.smallLoadCells;
    if (isSmall && !concernsAllPersons(catalog, update.targets.filter(isTag), false))
      return publishSmall(context, toSmallLoad(catalog, update), terms, commit);

    await withWorkbench(context, catalog, "segment", async (bench) =>
      publishLayer(bench, { ...terms, newLayer: await writeUpdate(bench, update) }, commit),
    );
  });
}
