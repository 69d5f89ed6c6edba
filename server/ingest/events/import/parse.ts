// From staged text to typed events that still lack their users' codes.

import { sumBy } from "es-toolkit";
import { NameRecord, STORED_NUMBER } from "#engine/event-store/names";
import type { Workbench } from "#engine/layers/workbench";
import { isPlainValue } from "#engine/rules/conditions/property-values";
import { oddEventNames } from "#kernel/catalog/stored-names";
import { folded, isMissing } from "#platform/warehouse/cells";
import { EVENT_PARTITION } from "#platform/warehouse/event-schema";
import { scrubbed } from "#platform/warehouse/spelling";
import { array, join, raw, type Sql, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import { EVENT_LIMITS } from "#shared/events";
import type { Notice } from "#shared/notices";
import type { Conventions } from "../../formats/file";
import { describeRejections } from "../../imports/load-staged";
import type { Matching } from "../../imports/match-cells";
import { groupRejections, type RejectionGroup } from "../../imports/rejections";
import { cellColumn, PROBLEM_TYPE } from "../../imports/staged";
import { spreadWithdrawals } from "./ambiguous";
import type { EventPlan } from "./plan";
import { readProperties } from "./properties";
import { readTimes } from "./times";

const REJECTION_WARNINGS = 10;

interface Rejected {
  readonly accepted: number;
  readonly rejected: number;
  /** The commonest ones. */
  readonly reasons: Notice[];
}

export function refuseIfAllRejected({ accepted, rejected, reasons }: Rejected): void {
  if (rejected > 0 && accepted === 0) {
    throw new CorralError("import.allRejected", { reason: reasons[0]?.message ?? "" });
  }
}

/** The accepted rows, for a FROM clause. */
export function acceptedRows(bench: Workbench): Sql {
  return sql`(SELECT * FROM ${bench.table("parsed")} WHERE isAccepted)`;
}

/** The twin of `storedEventName`. */
function asStored({ catalog }: Workbench, name: Sql): Sql {
  const odd = oddEventNames(catalog);
  if (odd.size === 0) return name;
  return sql`transform(${folded(name)}, ${array("String", [...odd.keys()])}, ${array("String", [...odd.values()])}, ${name})`;
}

/** Fills the scratch tables `parsed`, and `skipped` with the rows that are rejected. */
export async function parseRows(
  bench: Workbench,
  plan: EventPlan,
  rows: number,
  timeZone: string,
  conventions: Conventions,
  matching?: Matching,
): Promise<Rejected & { rejections: RejectionGroup[]; warnings: readonly Notice[] }> {
  const timed = await readTimes(bench, plan.time, timeZone, conventions);
  const properties = await readProperties(bench, plan.properties, conventions);
  const { event, idIndex = -1 } = plan;
  const name = typeof event === "string" ? sql`${event}` : scrubbed(cellColumn(event.index));
  const nameIndex = typeof event === "string" ? -1 : event.index;
  // Few names recur, and a function of a LowCardinality column works on each distinct one once.
  const text = raw("LowCardinality(String)");
  const parsed = await bench.createTable(
    "parsed",
    sql`row UInt32 CODEC(DoubleDelta), id String, hash UInt64 CODEC(NONE), problem ${PROBLEM_TYPE}, isAccepted Bool,
      name ${text}, event ${text}, time DateTime64(3, 'UTC'), properties Map(${text}, String)`,
    EVENT_PARTITION,
  );
  const hasNoName = sql`(${isMissing(raw("given"))} OR position(given, char(0)) > 0)`;
  const isLong = sql`lengthUTF8(given) > ${EVENT_LIMITS.nameLength}`;
  await bench.run(
    sql`INSERT INTO ${parsed}
      SELECT row, id, hash, problem, problem = '' AND NOT ${hasNoName} AND NOT ${isLong} AND isNotNull(moment),
        given, ${folded(raw("given"))}, fromUnixTimestamp64Milli(ifNull(moment, 0), 'UTC'), ${properties.map}
      FROM (SELECT ${join([sql`*, toLowCardinality(${asStored(bench, name)}) AS given`, ...properties.texts])}
        FROM ${timed} WHERE row <= ${rows})`,
    { max_insert_threads: 2, min_insert_block_size_rows: 250_000 },
  );
  const skipped = await bench.createTable(
    "skipped",
    sql`row UInt32, reason String, column Int32`,
    "row",
  );
  await bench.run(sql`
    INSERT INTO ${skipped}
    SELECT row, reason, multiIf(reason IN ('tooFewCells', 'tooManyCells'), -1, reason = 'notTime', ${plan.time.index},
      reason IN ('noEvent', 'longEvent'), ${nameIndex}, ${idIndex})
    FROM (
      SELECT row, name AS given,
        multiIf(problem != '', toString(problem), ${hasNoName}, 'noEvent', ${isLong}, 'longEvent', 'notTime') AS reason
      FROM ${parsed} WHERE NOT isAccepted
    )`);

  const rejections = await groupRejections(bench, plan);
  const reasons = rejections
    .slice(0, REJECTION_WARNINGS)
    .map((group) => describeRejections(plan, group));
  const spread = matching && (await spreadWithdrawals(bench, matching));
  return {
    rejections,
    reasons,
    accepted: rows - (await bench.countRows(skipped)) + (spread?.events ?? 0),
    warnings: [...properties.warnings, ...(spread?.warnings ?? [])],
    rejected: sumBy(rejections, (group) => group.rows),
  };
}

export async function surveyNames(bench: Workbench): Promise<ReturnType<NameRecord["list"]>> {
  const rows = await bench.rows<{
    key: string;
    spelling: string;
    /** 2 for numbers, 1 for other plain values. */
    kinds: Record<string, number>;
  }>(sql`
    SELECT event AS key, normalizeUTF8NFC(argMin(name, row)) AS spelling,
      minMap(mapApply((property, value) -> (toString(property),
        if(match(value, ${STORED_NUMBER}), 2, ${isPlainValue(raw("value"))})), properties)) AS kinds
    FROM ${acceptedRows(bench)} GROUP BY key LIMIT ${EVENT_LIMITS.names + 1}`);
  const record = new NameRecord(bench.catalog.workspace.events.names);
  for (const { key, spelling: name, kinds } of rows) {
    const properties = Object.entries(kinds).map(([own, kind]) => ({
      name: own,
      numeric: kind === 2,
      plain: kind > 0,
    }));
    const excess = record.add({ key, name, properties });
    if (excess) throw new CorralError("event.refused", { reason: excess.message });
  }
  return record.list();
}
