// What a merge does or would do, for people to read.

import { sortBy } from "es-toolkit";
import { findIds } from "#engine/dictionary/ids";
import type { Workbench } from "#engine/layers/workbench";
import type { Actor } from "#kernel/actor/actor";
import { maskIdentifier } from "#kernel/masking/mask";
import type { Stores } from "#kernel/stores";
import { toJson } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import { linksTable } from "#platform/warehouse/schema";
import { among, type Sql, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import { IDENTITY_LIMITS, type MergeReport, mergeReportSchema } from "#shared/identity";
import type { MergePlan } from "./plan";
import type { Written } from "./regroup";

const REPORTS_KEPT = 50;
const MOST_NAMED = 20;

const storedSchema = mergeReportSchema.omit({ createdAt: true, masked: true });
export type StoredReport = Omit<MergeReport, "createdAt" | "masked">;
type Value = MergeReport["largest"][number]["values"][number];

/** For a FROM clause: the users of the groups that gain somebody. */
export function joinedIn({ grouping: { changes } }: Written): Sql {
  return sql`(SELECT code, person FROM ${changes} WHERE person IN (SELECT person FROM ${changes} WHERE person != before))`;
}

export async function describeGroups(
  written: Written,
): Promise<Pick<MergeReport, "sizes" | "largest">> {
  const { bench, grouping } = written;
  const groups = sql`(SELECT person, count() AS size FROM ${joinedIn(written)} GROUP BY person)`;
  const sizes = await bench.rows<MergeReport["sizes"][number]>(
    sql`SELECT size, count() AS groups FROM ${groups} GROUP BY size ORDER BY size`,
  );
  // The order of codes follows the users' tags, so it does not decide who is shown.
  const first = sql`SELECT person FROM ${groups} ORDER BY size DESC, cityHash64(person) LIMIT ${IDENTITY_LIMITS.groupsShown}`;
  const rows = await bench.rows<{ codes: number[]; values: [string, string][] }>(sql`
    SELECT arraySort(own -> (own != person, own), groupUniqArray(code)) AS codes,
      arraySort(groupUniqArrayIf((toString(type), value), type != '')) AS values
    FROM (SELECT code, person FROM ${grouping.changes} WHERE person IN (${first})) AS parts
    LEFT JOIN (SELECT code, type, value FROM ${linksTable(grouping.absorbed.allocation)} WHERE NOT isUndone) AS links USING code
    GROUP BY person ORDER BY length(codes) DESC, cityHash64(person)`);
  const idOf = await findIds(
    bench.stores.warehouse,
    rows.flatMap(({ codes }) => codes.slice(0, MOST_NAMED)),
  );
  const largest = rows.map(({ codes, values }) => ({
    size: codes.length,
    ids: codes.slice(0, MOST_NAMED).flatMap((code) => idOf(code) ?? []),
    values: values.slice(0, MOST_NAMED).map(([type, value]) => ({ type, value })),
  }));
  return { sizes, largest };
}

export async function describeHeld(
  bench: Workbench,
  { shared, heldGroups }: MergePlan,
): Promise<Pick<MergeReport, "heldValues" | "heldGroups"> & { heldBack: number }> {
  if (!shared) return { heldValues: [], heldGroups: [], heldBack: 0 };
  const limit = IDENTITY_LIMITS.heldBackShown;
  // A raw value has a row for each digest by which it was compared.
  const held = sql`(SELECT type, value, users, reason FROM ${shared} WHERE reason != ''
    ORDER BY users DESC, type, value LIMIT 1 BY type, value)`;
  const heldValues = await bench.rows<MergeReport["heldValues"][number]>(
    sql`SELECT * FROM ${held} LIMIT ${limit}`,
  );
  const shown = sortBy([...heldGroups], [({ size }) => -size]).slice(0, limit);
  const values = await bench.rows<Value & { number: number }>(
    sql`SELECT number, type, value FROM ${shared}
      WHERE number IN ${among(
        "UInt32",
        shown.flatMap((group) => group.values),
      )} ORDER BY type, value LIMIT 1 BY type, value`,
  );
  const idOf = await findIds(
    bench.stores.warehouse,
    shown.flatMap(({ codes }) => codes),
  );
  return {
    heldBack: (await bench.countRows(held)) + heldGroups.length,
    heldValues,
    heldGroups: shown.map((group) => ({
      reason: group.reason,
      size: group.size,
      ids: group.codes.flatMap((code) => idOf(code) ?? []),
      values: values.flatMap(({ number, ...value }) =>
        group.values.includes(number) ? value : [],
      ),
    })),
  };
}

/** Part of the transaction that ends the job. */
export async function keepReport(
  transaction: Transaction,
  jobId: string,
  report: StoredReport,
): Promise<void> {
  // Each kind is counted apart, or the rule's runs that find nothing would push out the reports of merges.
  const hasMerged = report.result.id !== null;
  await transaction.mergeReport.create({
    data: { jobId, hasMerged, isRule: report.by.length > 0, content: toJson(report) },
  });
  const old = await transaction.mergeReport.findMany({
    where: { hasMerged },
    select: { jobId: true },
    orderBy: { createdAt: "desc" },
    skip: REPORTS_KEPT,
  });
  await transaction.mergeReport.deleteMany({
    where: { jobId: { in: old.map((row) => row.jobId) } },
  });
}

/** As the actor may see it. */
export async function readReport(
  stores: Stores,
  actor: Actor,
  jobId: string,
): Promise<MergeReport> {
  const row = await stores.db.mergeReport.findUnique({ where: { jobId } });
  if (!row) throw new CorralError("merge.noReport");
  const report = storedSchema.parse(row.content);
  const catalog = await stores.catalog.read();
  const masked = !actor.scopes.includes("identifiers:read");
  const show = <Own extends Value>(own: Own): Own =>
    masked ? { ...own, value: maskIdentifier(own.value) } : own;
  const showGroup = <Group extends { values: Value[] }>(group: Group): Group => ({
    ...group,
    values: group.values.map(show),
  });
  return {
    ...report,
    createdAt: row.createdAt.toISOString(),
    masked,
    largest: report.largest.map(showGroup),
    heldGroups: report.heldGroups.map(showGroup),
    heldValues: report.heldValues.map(show),
    disagreements: report.disagreements.filter(({ key }) => catalog.findTag(key)),
    audiences: report.audiences.filter(({ id }) => catalog.findAudience(id)),
  };
}
