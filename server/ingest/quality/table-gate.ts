// Stands between what a source has read and its publication.

import type { Workbench } from "#engine/layers/workbench";
import type { WriteContext } from "#kernel/jobs/context";
import type { Source as SourceRow } from "#platform/db/generated/client";
import { rowsAt } from "#platform/warehouse/copy-table";
import { sql } from "#platform/warehouse/sql";
import { notice } from "#shared/notices";
import { isWindowed } from "#shared/origins";
import type { UsersMapping } from "#shared/sources";
import { nodeId } from "#shared/tasks";
import type { Latest } from "../connectors/latest-partition";
import type { Placeholders } from "../connectors/placeholders";
import type { WarehouseTable } from "../connectors/warehouse-table";
import { definitionOf } from "../source-records/read";
import type { Update } from "../sources/publish/update";
import type { Examination, Subject } from "./data";
import { type Passage, passGate } from "./gate";
import { type Finding, judge, runsWithLoad } from "./judge";
import { findOpen, warningKey } from "./record";
import { EVERY_TABLE, loadRules, type Rule, rulesOn } from "./rules";
import { screenUpdate } from "./screen";
import { TableData } from "./table-data";
import { dataOfTable, freezeTable } from "./warehouse-table";

export async function examine({
  stores,
  signal,
}: Omit<Examination, "catalog">): Promise<Examination> {
  return { stores, signal, catalog: (await stores.catalog.read()).whole };
}

async function rulesOfLoad(
  { stores }: WriteContext,
  source: SourceRow,
  isContinuous: boolean,
): Promise<Rule[]> {
  const id = nodeId("source", source.id);
  const builtIn = definitionOf(source).mapping.type === "users" ? undefined : EVERY_TABLE;
  const rules = rulesOn(await loadRules(stores.db, [id]), id, builtIn);
  return rules.filter((rule) => runsWithLoad(rule, isContinuous));
}

async function judgeTable(
  { progress }: WriteContext,
  examination: Examination,
  rules: readonly Rule[],
  subject: Subject,
): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const rule of rules) {
    progress(0, notice("quality.checking", { name: subject.data.name }));
    findings.push(await judge(examination, rule, subject, "load"));
  }
  return findings;
}

async function subjectOf(examination: Examination, update: Update): Promise<Subject> {
  const { source, copy, isWhole, placeholders } = update;
  const served = isWhole ? update.earlier : copy;
  const rows = rowsAt(copy, copy.received);
  const data = await TableData.of(examination, source, copy.columns, rows);
  const before =
    served &&
    (await TableData.of(examination, source, served.columns, rowsAt(served, served.published)));
  // Without a key, rows are only numbered, and the numbers of two loads have nothing in common.
  const isKeyed = update.definition.origin.key.length > 0;
  const lost =
    before && isKeyed
      ? () => before.sample(sql`key NOT IN (SELECT key FROM ${rows})`, [])
      : undefined;
  return { id: nodeId("source", source.id), data, before, lost, placeholders, isPartial: !isWhole };
}

/** A rule that is warning has to be judged, or its incident would never end. */
async function unlessWarning(
  { stores }: Examination,
  subject: string,
  rules: readonly Rule[],
): Promise<Rule[]> {
  const keyOf = ({ id }: Rule): string => warningKey(id, subject);
  const open = await findOpen(
    stores.db,
    rules.filter(({ action }) => action === "warn").map(keyOf),
  );
  return rules.filter((rule) => !open.has(keyOf(rule)));
}

/** Throws `quality.blocked` if the update may not be published. */
export async function passCopy(
  context: WriteContext,
  update: Update,
  hasNews: boolean,
): Promise<Passage> {
  const { source, definition, copy, isContinuous, placeholders } = update;
  const examination = await examine(context);
  const rules = hasNews ? await rulesOfLoad(context, source, isContinuous) : [];
  // Each window of events stands by itself, while a later window of anything else overwrites an earlier one.
  const isApart = isWindowed(definition.origin) && definition.mapping.type === "events";
  const load = {
    owner: nodeId("source", source.id),
    part: isApart ? JSON.stringify(placeholders?.endUtc) : undefined,
    name: source.name,
    tags: [],
    isContinuous,
  };
  if (rules.length === 0) return passGate(context, examination, load, []);

  const subject = await subjectOf(examination, update);
  const screening = isContinuous
    ? await screenUpdate(examination, source.id, copy, subject.data, rules)
    : undefined;
  const cleared = await unlessWarning(examination, subject.id, screening?.cleared ?? []);
  const doubtful = rules.filter((rule) => !cleared.includes(rule));
  const findings = await judgeTable(context, examination, doubtful, subject);
  const passage = await passGate(context, examination, load, findings);
  await screening?.remember(findings);
  return passage;
}

/** The same for a warehouse table. What was judged is to be loaded, and not the table itself. */
export async function passWarehouseTable(
  bench: Workbench,
  source: SourceRow,
  { table, latest }: { table: WarehouseTable; latest: Latest | undefined },
  { mapping, placeholders }: { mapping: UsersMapping; placeholders: Placeholders },
): Promise<{ table: WarehouseTable; latest: Latest | undefined; passage: Passage }> {
  const examination = await examine(bench);
  const rules = await rulesOfLoad(bench, source, false);
  const id = nodeId("source", source.id);
  const load = { owner: id, name: source.name, tags: [], isContinuous: false };
  if (rules.length === 0)
    return { table, latest, passage: await passGate(bench, examination, load, []) };
  bench.progress(0, notice("quality.checking", { name: source.name }));
  const frozen = await freezeTable(bench, table, mapping, latest, rules);
  const data = await dataOfTable(examination, source, frozen, mapping);
  const findings = await judgeTable(bench, examination, rules, { id, data, placeholders });
  return {
    table: frozen,
    latest: undefined,
    passage: await passGate(bench, examination, load, findings),
  };
}
