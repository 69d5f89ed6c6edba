import { partition } from "es-toolkit";
import { requireCountry } from "#engine/identifiers/phones";
import { invertLayer } from "#engine/layers/invert";
import type { NewLayer, Reservations } from "#engine/layers/outcome";
import { createLayerTable, type TagField } from "#engine/layers/table";
import { planLayouts } from "#engine/layers/values";
import type { Workbench } from "#engine/layers/workbench";
import { sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import { type Notice, notice } from "#shared/notices";
import { findCodes } from "./codes";
import type { ColumnPlan, TagColumn } from "./columns";
import { isLikelyDate } from "./headings";
import { keepEarlierIdentifiers } from "./keep-identifiers";
import { type Evidence, inferKind, reasonForText, settleKinds } from "./kinds";
import { withNewIdentifiers, writeNewIdentifiers } from "./match-new-users";
import { refuseDoubtfulReplacement } from "./match-refusals";
import type { MatchReport } from "./match-report";
import { consentColumns } from "./offers";
import { groupRejections, type RejectionGroup, rejectRows, storeRejectedRows } from "./rejections";
import { findReservations, refuseUnknownRejected } from "./reservations";
import { readSpellings } from "./spellings";
import type { LoadOptions, Staged } from "./staged";
import { numberSpellings, type SettledTag } from "./values";
import { refuseVersionsAsNumbers } from "./versions";
import { writeRows } from "./write-rows";

export interface Loaded {
  readonly newLayer: NewLayer;
  readonly rows: number;
  readonly rejected: number;
  /** Those among the rejected whose user was erased. */
  readonly erasedRows: number;
  readonly rejectedFile: { key: string; columns: readonly string[] } | undefined;
  readonly warnings: Notice[];
  /** Set if the rows were matched by an identifier. */
  readonly report?: MatchReport | undefined;
}

/** What the staged rows say, before any of them is written. */
export interface Judgement
  extends Pick<Loaded, "rows" | "rejected" | "erasedRows" | "warnings" | "report"> {
  readonly tags: readonly SettledTag[];
  /** The staged rows that were not rejected. */
  readonly accepted: number;
  storeRejected(): Promise<Loaded["rejectedFile"]>;
}

const REJECTION_WARNINGS = 10;

export function describeRejections(
  plan: ColumnPlan,
  { problem, column, rows, firstLine, example }: RejectionGroup,
): Notice {
  return notice("import.rejectedRows", {
    problem,
    rows,
    row: firstLine,
    column: plan.names[column] ?? "",
    value: example,
    hasValue: Number(example !== ""),
  });
}

/** `17850,0` is left as it is, since a comma also joins the parts of an ID, as in `17850,1`. */
export async function repairWarnings(bench: Workbench): Promise<Notice[]> {
  const hasComma = sql`problem = '' AND (endsWith(id, ',0') OR endsWith(id, ',00')) AND match(id, '^[0-9]+,00?$')`;
  const { rows, first, commas, example } = await bench.row<{
    rows: number;
    first: string;
    commas: number;
    example: string;
  }>(sql`
    SELECT countIf(repaired) AS rows, argMinIf(id, row, repaired) AS first,
      countIf(NOT repaired) AS commas, argMinIf(id, row, NOT repaired) AS example
    FROM ${bench.table("staged")} WHERE repaired OR (${hasComma})`);
  const [whole = ""] = example.split(",");
  return [
    ...(rows > 0 ? [notice("import.repairedIds", { rows, id: first })] : []),
    ...(commas > 0 ? [notice("import.commaIds", { rows: commas, id: example, whole })] : []),
  ];
}

/** With too many words to reject their rows, the column becomes choices, on which no range works. */
function mixedColumnWarnings({ tags }: ColumnPlan, evidence: readonly Evidence[]): Notice[] {
  return tags.flatMap(({ field, name, kind }) => {
    const own = evidence.find((each) => each.field === field);
    if (!own || kind !== undefined || inferKind(name, own) !== "choice") return [];
    const numbers = Math.max(own.withPointCells, own.withCommaCells);
    if (reasonForText(name, own)) return [];
    const cells = own.filledCells;
    const params = { column: name, cells, words: cells - numbers, example: own.wordExample };
    return 2 * numbers > cells ? notice("import.mostlyNumbers", params) : [];
  });
}

/** Of the columns in which every cell could be a number. That codes are text surprises nobody. */
export function warnOfText(
  columns: readonly Pick<TagColumn, "field" | "name" | "kind">[],
  evidence: readonly Evidence[],
): Notice[] {
  return columns.flatMap(({ field, name, kind }) => {
    const own = evidence.find((each) => each.field === field);
    if (!own || kind || Math.max(own.withPointCells, own.withCommaCells) < own.filledCells)
      return [];
    const reason = reasonForText(name, own);
    return reason && reason !== "codes"
      ? notice("import.keptAsText", { column: name, reason })
      : [];
  });
}

/** A spreadsheet writes a date that has lost its format as a number of days. */
function dayNumberWarnings({ tags }: ColumnPlan, evidence: readonly Evidence[]): Notice[] {
  return tags.flatMap(({ field, name, kind }) => {
    const own = evidence.find((each) => each.field === field);
    const mayBeDays =
      kind === undefined &&
      inferKind(name, own) === "number" &&
      own?.compactDayCells === own?.filledCells;
    return mayBeDays && isLikelyDate(name) ? notice("import.mayBeDays", { column: name }) : [];
  });
}

export function kindWarnings(plan: ColumnPlan, evidence: readonly Evidence[]): Notice[] {
  return [
    ...warnOfText(plan.tags, evidence),
    ...dayNumberWarnings(plan, evidence),
    ...mixedColumnWarnings(plan, evidence),
  ];
}

export function warnOfMatching(bench: Workbench, staged: Staged): Notice[] {
  const { warnings = [], unknownRows = 0 } = staged.options.matched?.report ?? {};
  const losesConsent = unknownRows > 0 && consentColumns(bench, staged).length > 0;
  return [...warnings, ...(losesConsent ? [notice("match.consentLeftOut")] : [])];
}

function countOf(groups: readonly RejectionGroup[]): number {
  return groups.reduce((total, group) => total + group.rows, 0);
}

/** Settles the kinds, rejects the rows that do not fit, and numbers the values. */
export async function judgeStaged(
  bench: Workbench,
  plan: ColumnPlan,
  rows: number,
  options: LoadOptions,
): Promise<Judgement> {
  if (rows === 0) throw new CorralError("import.noRows");
  const evidence = await readSpellings(bench, plan.tags, rows);
  const report = options.matched?.report;
  if (report && options.replace) refuseDoubtfulReplacement(bench, plan.tags, report);
  const tags = settleKinds(plan.tags, evidence, options);
  refuseVersionsAsNumbers(plan.tags, evidence);
  const ofStaged = await rejectRows(bench, plan, tags, rows);
  const { fileRows } = options;
  const filePlan = fileRows?.plan ?? plan;
  const tables = ofStaged.length > 0 ? await fileRows?.traceRejections() : undefined;
  const rejections = tables ? await groupRejections(bench, filePlan, tables) : ofStaged;
  const rejectionWarnings = rejections
    .slice(0, REJECTION_WARNINGS)
    .map((group) => describeRejections(filePlan, group));
  const accepted =
    rows - (report ? await bench.countRows(bench.table("skipped")) : countOf(ofStaged));
  if (accepted === 0 && ofStaged.length > 0 && !options.mayRejectAll)
    throw new CorralError("import.allRejected", { reason: rejectionWarnings[0]?.message ?? "" });
  if (options.replace && ofStaged.length > 0)
    await refuseUnknownRejected(bench, { plan, rows, options });

  await numberSpellings(bench, tags);
  return {
    tags,
    accepted,
    report,
    rows: report?.rows ?? fileRows?.count ?? rows,
    rejected: countOf(rejections),
    erasedRows:
      report?.erasedRows ?? rejections.find(({ problem }) => problem === "erased")?.rows ?? 0,
    warnings: [
      ...plan.warnings,
      ...warnOfMatching(bench, { plan, rows, options }),
      ...rejectionWarnings,
      ...kindWarnings(plan, evidence),
      ...(await repairWarnings(bench)),
    ],
    storeRejected: async () =>
      rejections.length > 0 && !options.keepsNoRejected
        ? { key: await storeRejectedRows(bench, filePlan, tables), columns: filePlan.names }
        : undefined,
  };
}

/** The accepted rows are in the layer's table, and nothing has been built from them yet. */
export interface Written extends Omit<Judgement, "tags" | "accepted"> {
  readonly plan: ColumnPlan;
  readonly stagedRows: number;
  readonly fields: readonly (SettledTag & TagField)[];
  readonly reservations: Reservations | undefined;
}

export async function writeStaged(
  bench: Workbench,
  given: ColumnPlan,
  rows: number,
  options: LoadOptions,
): Promise<Written> {
  const { matched } = options;
  const plan = withNewIdentifiers(given, matched);
  const country = options.country ?? bench.catalog.workspace.defaultCountry;
  const { tags, accepted, ...judged } = await judgeStaged(bench, plan, rows, options);
  const planned = await planLayouts(bench, tags, accepted);
  const fields = tags.map((tag) => ({
    ...tag,
    multiple: tag.separator !== undefined,
    layout: planned(tag),
  }));
  const { identifiers } = plan;
  await createLayerTable(bench, fields, identifiers);
  const rowWarnings = await writeRows(
    bench,
    plan,
    fields,
    rows,
    country ? requireCountry(country) : undefined,
  );

  if (matched?.newUsers) {
    const isAccepted = sql`row <= ${rows} AND row NOT IN (SELECT row FROM ${bench.table("skipped")})`;
    const isNew = sql`id IN (SELECT id FROM ${matched.newUsers.identifiers})`;
    const ids = sql`(SELECT id, hash FROM ${bench.table("staged")} WHERE ${isAccepted} AND ${isNew})`;
    await writeNewIdentifiers(
      bench,
      matched,
      identifiers,
      await findCodes(bench, "new_codes", ids),
    );
  }
  if (options.addIdentifiers) await keepEarlierIdentifiers(bench, given.identifiers);
  return {
    ...judged,
    warnings: [...judged.warnings, ...rowWarnings],
    plan,
    stagedRows: rows,
    fields,
    reservations: await findReservations(bench, { plan, rows, options }, judged.rejected),
  };
}

/** What the load reports, and the tags that are `kept`. It stores the rejected rows. */
export async function describeWritten<Tag extends SettledTag>(
  { plan, rows, rejected, erasedRows, warnings, report, storeRejected }: Written,
  tags: readonly Tag[],
  hasValues: (tag: Tag) => boolean,
): Promise<Omit<Loaded, "newLayer"> & { kept: Tag[] }> {
  // A new tag with no values has no kind to go by, and a guess would bind every later import.
  const [blank, kept] = partition(
    tags,
    (tag) =>
      !hasValues(tag) &&
      plan.tags.some(({ field, kind }) => field === tag.field && kind === undefined),
  );
  return {
    kept,
    report,
    rows,
    rejected,
    erasedRows,
    warnings: [
      ...warnings,
      ...blank.map(({ name }) => notice("import.blankColumn", { column: name })),
    ],
    rejectedFile: await storeRejected(),
  };
}

export async function invertWritten(bench: Workbench, written: Written): Promise<Loaded> {
  const { fields, plan, reservations } = written;
  const { identifiers } = plan;
  const { users, tags } = await invertLayer(bench, fields, identifiers, (tag, share) =>
    bench.progress(0.7 + 0.27 * share, notice("import.indexing", { tag: tag.name })),
  );
  const { kept, ...loaded } = await describeWritten(
    written,
    tags,
    ({ layout }) => layout.users > 0,
  );
  const { allocation, catalog } = bench;
  return {
    ...loaded,
    newLayer: {
      allocation,
      readAt: catalog.workspace,
      users,
      tags: kept,
      identifiers,
      reservations,
    },
  };
}

/** Turns the staged rows into a finished, unpublished layer. */
export async function loadStaged(
  bench: Workbench,
  plan: ColumnPlan,
  rows: number,
  options: LoadOptions,
): Promise<Loaded> {
  return invertWritten(bench, await writeStaged(bench, plan, rows, options));
}
