// Refuses a definition for whatever can be known to be wrong before a load, and fills in what it leaves out.

import { requireCountry } from "#engine/identifiers/phones";
import type { Catalog } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import { checkCron } from "#kernel/tasks/cron";
import { lastWindow } from "#kernel/tasks/windows";
import { sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import {
  allColumns,
  type Column,
  isCumulative,
  isStream,
  ORIGIN_CONNECTIONS,
  type OriginOf,
  type ReadyCheck,
  type RemoteOrigin,
  SOURCE_LIMITS,
  type SourceOrigin,
} from "#shared/origins";
import {
  columnsNamedBy,
  readsColumn,
  type SourceDefinition,
  type SourceMapping,
  subjectColumns,
  type UsersMapping,
} from "#shared/sources";
import { foldName } from "#shared/text";
import { bindQuery, fillPath, placeholdersOf } from "../connectors/placeholders";
import { readAccess } from "../connectors/read";
import { openTable, requireColumn, type WarehouseTable } from "../connectors/warehouse-table";
import { checkMatch } from "../imports/match-refusals";
import { Computer } from "./copies/computed";
import { messageReader } from "./origins/messages";
import { sampleOrigin } from "./preview";
import { planEvents } from "./publish/events";
import { asTable } from "./publish/users";
import { planFields, planImport } from "./tables/fields";
import { planInputs } from "./tables/inputs";

function checkUsersMapping(catalog: Catalog, table: WarehouseTable, mapping: UsersMapping): void {
  const inputs = planInputs(table, mapping, catalog.workspace.timeZone);
  if (mapping.country !== undefined) requireCountry(mapping.country);
  const fields = planFields(catalog, table.label, mapping, inputs, []);
  planImport(catalog, mapping, fields, new Set(), "|");
}

/** Goes by the table's columns as they are now. No row is read. */
export async function checkWarehouseSource(
  stores: Stores,
  catalog: Catalog,
  origin: OriginOf<"warehouse">,
  mapping: UsersMapping,
): Promise<WarehouseTable> {
  const table = await openTable(stores, origin);
  checkUsersMapping(catalog, table, mapping);
  if (origin.latest !== undefined) requireColumn(table, origin.latest, "latest");
  return table;
}

async function settleReady(stores: Stores, origin: SourceOrigin): Promise<{ ready?: ReadyCheck }> {
  if (isStream(origin) || !origin.ready) return {};
  const { ready } = origin;
  const { id } = await readAccess(
    stores,
    ready.connection,
    ORIGIN_CONNECTIONS[ready.type === "marker" ? "s3" : "query"],
  );
  const hasLatest = origin.type === "warehouse" && origin.latest !== undefined;
  const placeholders = {
    ...placeholdersOf(lastWindow(null, "UTC", new Date()), "UTC"),
    ...(hasLatest && { latest: "" }),
  };
  if (ready.type === "marker") fillPath(ready.path, placeholders);
  else bindQuery(ready.query, placeholders);
  return { ready: { ...ready, connection: id } };
}

/** A column that nothing reads is not copied: it may be a password. */
function chooseColumns(
  found: readonly Column[],
  origin: RemoteOrigin,
  mapping: SourceMapping,
  key: readonly string[],
): Column[] {
  const isRead = ({ name }: Column): boolean =>
    readsColumn({ ...origin, key: [...key] }, mapping, name);
  const isWanted = ({ name }: Column): boolean =>
    name !== "" &&
    (mapping.type === "lookup" || (mapping.type === "events" && !mapping.skip.includes(name)));
  const isChosen = ({ name }: Column): boolean => origin.columns.some((own) => own.name === name);
  const columns = [
    ...origin.columns.filter((own) => isRead(own) || isWanted(own)),
    ...found.filter(
      (own) => !isChosen(own) && (isRead(own) || (origin.columns.length === 0 && isWanted(own))),
    ),
  ].map(({ name, type }) => ({ name, type }));
  if (columns.length > SOURCE_LIMITS.columns)
    throw new CorralError("source.tooManyColumns", { limit: SOURCE_LIMITS.columns });
  return columns;
}

function settleKey(
  origin: RemoteOrigin,
  mapping: SourceMapping,
  found: readonly string[],
): string[] {
  const key = origin.type === "table" || origin.key.length === 0 ? [...found] : origin.key;
  if (key.length > 0) return key;
  if (origin.type === "kafka" && ["debezium", "canal"].includes(origin.format))
    throw new CorralError("source.needsKey");
  // A later row then takes the place of an earlier one for the same user, or the same entry.
  // Users in files and windows need none: their last part counts.
  if (
    !isCumulative(origin) ||
    mapping.type === "events" ||
    (mapping.type === "users" && origin.type !== "kafka")
  )
    return [];
  return mapping.type === "lookup" ? [mapping.key] : subjectColumns(mapping);
}

async function settleRemote(
  stores: Stores,
  given: RemoteOrigin,
  { mapping, cron }: SourceDefinition,
): Promise<RemoteOrigin> {
  const { id: connection } = await readAccess(
    stores,
    given.connection,
    ORIGIN_CONNECTIONS[given.type],
  );
  if (given.type === "kafka") messageReader(given);
  // A topic or a bucket may still be empty, so columns that are given for one are taken on trust.
  const isKnown = given.columns.length > 0 && (given.type === "kafka" || given.type === "s3");
  const sample = isKnown
    ? { columns: given.columns, key: [] }
    : await sampleOrigin(stores, given, cron);
  const key = settleKey(given, mapping, sample.key);
  const columns = chooseColumns(sample.columns, given, mapping, key);
  const requireAmong = (names: readonly string[], among: readonly Column[]): void => {
    const column = names.find((name) => !among.some((own) => own.name === name));
    if (column === undefined) return;
    const known = among.map(({ name }) => name).join(", ");
    throw new CorralError("source.noSuchColumn", { column, columns: known.slice(0, 500) });
  };
  requireAmong([...key, ...columns.map(({ name }) => name)], sample.columns);
  // A misspelt name would leave the column encoded.
  if (given.type === "kafka" && !isKnown)
    requireAmong(given.decode?.map(({ column }) => column) ?? [], sample.columns);
  const available = allColumns({ ...given, columns: [...sample.columns] });
  requireAmong(columnsNamedBy(mapping), available);
  // A misspelt name would let the column through.
  if (mapping.type === "events" && given.columns.length === 0)
    requireAmong(mapping.skip, available);

  const { types } = await Computer.open(stores, { columns, computed: given.computed });
  const computed = given.computed.map((own, at) => ({ ...own, type: types[at] }));
  const origin = { ...given, connection, key, columns, computed };
  const names = allColumns(origin).map(({ name }) => foldName(name));
  const repeated = names.find((name, at) => names.indexOf(name) !== at);
  if (repeated) throw new CorralError("import.duplicateColumn", { column: repeated });
  return origin;
}

export async function settleDefinition(
  stores: Stores,
  definition: SourceDefinition,
): Promise<SourceDefinition> {
  const { origin: given, mapping, cron, name } = definition;
  const catalog = await stores.catalog.read();
  if (cron !== null && isStream(given)) throw new CorralError("source.streamHasNoCron");
  if (cron !== null) checkCron(cron, catalog.workspace.timeZone);
  if (mapping.type !== "lookup") checkMatch(catalog, mapping);
  if (mapping.type === "events" && mapping.country !== undefined) requireCountry(mapping.country);
  const ready = await settleReady(stores, given);
  if (given.type === "warehouse") {
    if (mapping.type !== "users") throw new CorralError("source.onlyUsers");
    await checkWarehouseSource(stores, catalog, given, mapping);
    return { ...definition, origin: { ...given, ...ready } };
  }

  const origin = { ...(await settleRemote(stores, given, definition)), ...ready };
  const columns = allColumns(origin);
  if (mapping.type === "users") checkUsersMapping(catalog, asTable(name, columns, sql``), mapping);
  if (mapping.type === "events") planEvents(columns, mapping);
  return { ...definition, origin };
}
