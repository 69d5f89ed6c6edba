import { isDeepStrictEqual } from "node:util";
import { ClickHouseError } from "@clickhouse/client";
import { refuseRevealingText } from "#engine/user-sql/views";
import { type Actor, requireScope } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import { catalogFor } from "#kernel/catalog/view";
import { commitJobs } from "#kernel/jobs/enqueue";
import type { Stores } from "#kernel/stores";
import { checkCron } from "#kernel/tasks/cron";
import type { Prisma } from "#platform/db/generated/client";
import { toJson } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import { sql } from "#platform/warehouse/sql";
import { refuseOutdatedEdit } from "#shared/edits";
import { CorralError, isCorralError } from "#shared/errors";
import { allColumns } from "#shared/origins";
import {
  isDrift,
  isLoadAge,
  QUALITY_LIMITS,
  type QualityColumns,
  type QualityRule,
  type QualitySettings,
  type QualityTarget,
} from "#shared/quality";
import { findConnection } from "../connectors/read";
import { openTable } from "../connectors/warehouse-table";
import { definitionOf } from "../source-records/read";
import { retryHeldStreams } from "../source-records/record";
import { type Data, type Examination, unfit } from "./data";
import { enqueueCheck } from "./job";
import { measure } from "./judge";
import { findRule, readRule } from "./read";
import { endAlerts, warningKey } from "./record";
import { wholeMatch } from "./row-tests";
import { isBuiltIn, type Rule, settingsOf } from "./rules";
import { findTarget, loadTargets, type Target } from "./subjects";
import { TableData } from "./table-data";
import { examine } from "./table-gate";
import { TagData } from "./tag-data";
import { columnsOfTable } from "./warehouse-table";

/** The target's columns, with no rows. */
async function outlineOf(examination: Examination, { tag, source }: Target): Promise<Data> {
  if (tag) return TagData.served(examination, { ...tag, layers: [], users: 0 });
  const { origin } = definitionOf(source);
  const columns =
    origin.type === "warehouse"
      ? columnsOfTable(await openTable(examination.stores, origin))
      : allColumns(origin);
  return TableData.empty(examination, source, columns);
}

export async function listColumns(
  stores: Stores,
  actor: Actor,
  given: QualityTarget,
): Promise<QualityColumns> {
  const target = await findTarget(stores, actor, given);
  const { columns } = await outlineOf(await examine({ stores }), target);
  return { columns: columns.map(({ name, type, isLent }) => ({ name, type, isLent })) };
}

async function checkPattern({ warehouse }: Stores, pattern: string): Promise<void> {
  // The pattern is also tried bare, since `a)|(b` is valid only by breaking out of the brackets around it.
  await warehouse.home
    .rows(
      sql`SELECT match(materialize('a'), ${`(?i)${pattern}`}), match(materialize('a'), ${wholeMatch(pattern)})`,
    )
    .catch((cause: unknown) => {
      throw cause instanceof ClickHouseError
        ? new CorralError("quality.badPattern", { pattern }, { cause })
        : cause;
    });
}

/** Tries the rule on no rows, so that it is refused now for whatever would keep it from being checked. */
async function checkSettings(
  stores: Stores,
  actor: Actor,
  target: Target | undefined,
  { test, action, cron, enabled }: QualitySettings,
  savedTest?: Rule["test"],
): Promise<void> {
  const examination = await examine({ stores });
  if (cron !== null && isDrift(test)) throw unfit("drift");
  if (cron !== null) checkCron(cron, examination.catalog.workspace.timeZone);
  if (action === "block" && isLoadAge(test)) throw unfit("age");
  if (test.type === "volume" && test.fall === undefined && test.rise === undefined)
    throw unfit("change");
  if (test.type === "pattern") await checkPattern(stores, test.pattern);
  if (test.type === "sql" && !isDeepStrictEqual(test, savedTest))
    refuseRevealingText(stores.warehouse, catalogFor(actor, examination.catalog), test.query);
  // Its query can read whatever the connection can.
  if (test.type === "consistent") requireScope(actor, "sources:write");
  // A rule whose column or connection has gone can still be turned off.
  if (!target || !enabled) return;
  const isUncopied = !target.tag && definitionOf(target.source).origin.type === "warehouse";
  if (isUncopied && test.type === "distribution") throw unfit("noCopy");
  const data = await outlineOf(examination, target);
  await measure(examination, { id: "", test }, { id: target.id, data, before: data });
}

/** A connection is kept by its ID, so that it can be renamed. */
async function storedTest(
  { db }: Stores,
  { test, enabled }: QualitySettings,
): Promise<Prisma.InputJsonValue> {
  if (test.type !== "consistent") return toJson(test);
  const found = await findConnection(db, test.connection).catch((error: unknown) => {
    // A rule whose connection has gone can still be turned off.
    if (enabled || !isCorralError(error)) throw error;
  });
  return toJson({ ...test, connection: found?.id ?? test.connection });
}

function endWarnings(transaction: Transaction, ruleId: string, subjects?: string[]): Promise<void> {
  const openKey = { startsWith: warningKey(ruleId) };
  return endAlerts(transaction, { openKey, subject: subjects && { in: subjects } });
}

function audit(
  transaction: Transaction,
  actor: Actor,
  action: string,
  { id }: Pick<Rule, "id">,
  target: Target | undefined,
  change: { before?: QualitySettings; after?: Partial<QualitySettings> },
): Promise<void> {
  const named = (settings: Partial<QualitySettings> | undefined): unknown =>
    settings && {
      ...settings,
      name: [target?.name ?? id, settings.name].filter(Boolean).join(" · "),
    };
  return recordAudit(transaction, actor, {
    action,
    subjectType: "check",
    subjectId: id,
    before: named(change.before),
    after: named(change.after),
  });
}

export async function createRule(
  stores: Stores,
  actor: Actor,
  { tag, source, ...settings }: QualityTarget & QualitySettings,
): Promise<QualityRule> {
  const target = await findTarget(stores, actor, { tag, source });
  await checkSettings(stores, actor, target, settings);
  const test = await storedTest(stores, settings);
  const { id } = await stores.db.$transaction(async (transaction) => {
    if ((await transaction.qualityRule.count()) >= QUALITY_LIMITS.rules)
      throw new CorralError("quality.tooManyRules", { limit: QUALITY_LIMITS.rules });
    const data = { ...settings, test, subject: target.id };
    const row = await transaction.qualityRule.create({ data });
    await audit(transaction, actor, "quality.create", row, target, { after: settings });
    return row;
  });
  return readRule(stores, actor, id);
}

export async function updateRule(
  stores: Stores,
  actor: Actor,
  {
    id,
    expectedUpdatedAt,
    ...settings
  }: QualitySettings & { id: string; expectedUpdatedAt?: string | undefined },
): Promise<QualityRule> {
  const { rule, target } = await findRule(stores, actor, id);
  if (isBuiltIn(rule) && settings.test.type !== rule.test.type)
    throw new CorralError("quality.builtIn");
  await checkSettings(stores, actor, target, settings, rule.test);
  const test = await storedTest(stores, settings);
  await stores.db.$transaction(async (transaction) => {
    const [current] = await transaction.$queryRaw<{ updatedAt: Date }[]>`
      SELECT "updatedAt" FROM "QualityRule" WHERE id = ${id} FOR UPDATE`;
    if (current) refuseOutdatedEdit(current.updatedAt, expectedUpdatedAt);
    const data = { ...settings, test, updatedAt: new Date() };
    await transaction.qualityRule.updateMany({ where: { id }, data });
    if (!settings.enabled) await endWarnings(transaction, id);
    await retryHeldStreams(transaction);
    await audit(transaction, actor, "quality.update", rule, target, {
      before: settingsOf(rule),
      after: settings,
    });
  });
  return readRule(stores, actor, id);
}

export async function deleteRule(
  stores: Stores,
  actor: Actor,
  id: string,
): Promise<{ id: string }> {
  const { rule, target } = await findRule(stores, actor, id);
  if (isBuiltIn(rule)) throw new CorralError("quality.builtIn");
  await stores.db.$transaction(async (transaction) => {
    await transaction.qualityRule.deleteMany({ where: { id } });
    await endWarnings(transaction, id);
    await retryHeldStreams(transaction);
    await audit(transaction, actor, "quality.delete", rule, target, { before: settingsOf(rule) });
  });
  return { id };
}

/** For a warning that no later load may come to end, such as one of drift. */
export async function dismissWarnings(
  stores: Stores,
  actor: Actor,
  id: string,
): Promise<QualityRule> {
  const { rule, target } = await findRule(stores, actor, id);
  const visible = [...(await loadTargets(stores, actor)).keys()];
  await stores.db.$transaction(async (transaction) => {
    await endWarnings(transaction, id, visible);
    await audit(transaction, actor, "quality.dismiss", rule, target, {
      after: { name: rule.name },
    });
  });
  return readRule(stores, actor, id);
}

export async function startCheck(
  stores: Stores,
  actor: Actor,
  id: string,
): Promise<{ jobId: string }> {
  const { rule, target } = await findRule(stores, actor, id);
  if (!target || isDrift(rule.test)) throw unfit("drift");
  return commitJobs(stores, (transaction) => enqueueCheck(transaction, actor, rule, target));
}
