import type { Stores } from "#kernel/stores";
import type { Prisma, Report } from "#platform/db/generated/client";
import { toStorableText } from "#platform/db/json";
import { CorralError } from "#shared/errors";
import {
  dataVersionSchema,
  definitionSchema,
  type ReportList,
  type ReportListQuery,
  type SavedReport,
} from "#shared/reports";
import type { Measurement } from "../measurement";
import { findGuardedIn, findGuardedReports, showCrossing, showValues } from "../personal";
import { withRareValuesNoted } from "./rare-values";

async function visibleReports(stores: Stores): Promise<Prisma.ReportWhereInput> {
  const catalog = await stores.catalog.read();
  const { tagIds = [], audienceIds = [] } = catalog.hidden ?? {};
  return {
    NOT: [
      { tagIds: { hasSome: tagIds } },
      { audienceIds: { hasSome: audienceIds } },
      { id: { in: await findGuardedReports(stores, catalog) } },
    ],
  };
}

/** A report holds every tag that its author could see, so each reader is given only those that they can. */
async function withoutHidden(stores: Stores, measurement: Measurement): Promise<Measurement> {
  const catalog = await stores.catalog.read();
  const { tagIds = [], tagKeys = [] } = catalog.hidden ?? {};
  const guarded = await findGuardedIn(stores, catalog, measurement);
  const tags = measurement.tags.filter(
    ({ key, builtOn }) => !guarded.includes(key) && !builtOn.some((id) => tagIds.includes(id)),
  );
  const keys = new Set(tags.map(({ key }) => key));
  const dropped = new Set(measurement.tags.map(({ key }) => key).filter((key) => !keys.has(key)));
  const visible = <Entry extends { tag: string }>(entries: readonly Entry[]): Entry[] =>
    entries.filter(({ tag }) => keys.has(tag));
  const { audiences, ranking, values, histograms, crossing } = measurement;
  return {
    ...measurement,
    tags,
    audiences: audiences.map((audience) => ({
      ...audience,
      definingTags: audience.definingTags.filter(
        (key) => !dropped.has(key) && !tagKeys.includes(key),
      ),
    })),
    ranking: {
      findings: showValues(stores, catalog, visible(ranking.findings)),
      tallies: visible(ranking.tallies),
    },
    values: showValues(stores, catalog, visible(values)),
    crossing: crossing && showCrossing(stores, catalog, crossing),
    histograms: visible(histograms),
  };
}

function toReport({ settings }: Stores, row: Omit<Report, "measurement">): SavedReport {
  return {
    id: row.id,
    name: row.name,
    url: `${settings.publicUrl}/reports/saved/${row.id}`,
    seriesId: row.seriesId,
    definition: definitionSchema.parse(row.definition),
    jobId: row.jobId,
    dataVersion: dataVersionSchema.nullable().parse(row.dataVersion),
    createdBy: row.createdBy,
    createdAt: row.createdAt.toISOString(),
  };
}

export async function listReports(
  stores: Stores,
  { seriesId, limit, offset }: ReportListQuery,
): Promise<ReportList> {
  const where = {
    seriesId: seriesId === undefined ? undefined : toStorableText(seriesId),
    ...(await visibleReports(stores)),
  };
  const rows = await stores.db.report.findMany({
    where,
    omit: { measurement: true },
    orderBy: [{ createdAt: "desc" }, { id: "desc" }],
    take: limit,
    skip: offset,
  });
  const total = await stores.db.report.count({ where });
  return { reports: rows.map((row) => toReport(stores, row)), total };
}

export async function readReport(stores: Stores, id: string): Promise<SavedReport> {
  const row = await stores.db.report.findFirst({
    where: { id: toStorableText(id), ...(await visibleReports(stores)) },
    omit: { measurement: true },
  });
  if (!row) throw new CorralError("report.notFound");
  return toReport(stores, row);
}

export interface FinishedReport {
  readonly report: SavedReport;
  readonly measurement: Measurement;
}

async function findRun(
  stores: Stores,
  where: Prisma.ReportWhereInput,
): Promise<{ report: SavedReport; measurement: Measurement | null } | undefined> {
  const row = await stores.db.report.findFirst({
    where: { ...where, ...(await visibleReports(stores)) },
  });
  if (!row) return undefined;
  const stored = row.measurement as Measurement | null;
  return {
    report: toReport(stores, row),
    measurement: stored && (await withoutHidden(stores, stored)),
  };
}

export async function readFinishedReport(stores: Stores, id: string): Promise<FinishedReport> {
  const run = await findRun(stores, { id: toStorableText(id) });
  if (!run) throw new CorralError("report.notFound");
  if (!run.measurement) throw new CorralError("report.notReady");
  return { report: run.report, measurement: withRareValuesNoted(run.measurement) };
}

/** Nothing if the report is gone, hidden or unfinished. */
export async function findMeasurement(
  stores: Stores,
  id: string,
): Promise<Measurement | undefined> {
  return (await findRun(stores, { id }))?.measurement ?? undefined;
}
