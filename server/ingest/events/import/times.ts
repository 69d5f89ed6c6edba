// Reads the time column. Each usual form is rewritten as ISO text, which the engine parses.

import type { Workbench } from "#engine/layers/workbench";
import * as cells from "#platform/warehouse/cells";
import { raw, type Sql, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import type { Conventions } from "../../formats/file";
import { cellColumn } from "../../imports/staged";
import type { Column } from "./plan";

const ZONE = String.raw`Z|UTC|GMT|[+-]\d\d(?::?\d\d)?`;
const ISO = String.raw`^\d{4}-\d\d-\d\d[T ]([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?( ?(${ZONE}))?$`;
const UNIX_SECONDS = String.raw`^\d{9,10}(\.\d+)?$`;
const UNIX_MILLISECONDS = String.raw`^\d{13}(\.\d+)?$`;
const COMPACT = String.raw`^(\d{8})[T ]?(\d\d)(\d\d)(\d\d)?(\.\d+)?(${ZONE})?$`;
const COMPACT_HOUR = String.raw`^20\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])([01]\d|2[0-3])$`;
const SERIAL = String.raw`^[345]\d{4}(\.\d+)?$`;
const DAY_AND_CLOCK = String.raw`(?i)^(.*?)(?:,?[T ]?(上午|下午)? ?(\d\d?):(\d\d)(?::(\d\d)?)?(?:[.,](\d+))? ?([AP]M)? ?(${ZONE})?)?$`;
const SERIAL_OF_1970 = 25_569;
const LATEST_MS = Date.UTC(2100, 0, 1);

/** Adds `parts`: the day as it is spelt, then the pieces of the time of day. */
function withParts(text: Sql): Sql {
  const spelt = sql`replaceRegexpOne(${cells.withNarrowDigits(text)}, ${COMPACT}, ${String.raw`\1 \2:\3:\4\5\6`})`;
  return sql`extractGroups(${spelt}, ${DAY_AND_CLOCK})`;
}

function parse(text: Sql, timeZone: string): Sql {
  return sql`toUnixTimestamp64Milli(parseDateTime64BestEffortOrNull(${text}, 3, ${timeZone}))`;
}

/** Each distinct day is read once. Day and month are settled by the whole column, or asked for. */
async function readDays(
  bench: Workbench,
  column: Column,
  spellings: Sql,
  { dateOrder }: Conventions,
): Promise<(spelling: Sql) => Sql> {
  const spelling = raw("spelling");
  const plain = sql`${cells.asDay(spelling, "UTC")}, ${cells.asCompactDay(spelling)}`;
  const days = await bench.createTable(
    "days",
    sql`spelling String, cells UInt64, dmy Nullable(Int32), mdy Nullable(Int32)`,
    "spelling",
  );
  await bench.run(sql`
    INSERT INTO ${days}
    SELECT spelling, cells, coalesce(${plain}, ${cells.asOrderedDay(spelling, "dmy")}) AS dmy,
      coalesce(${plain}, ${cells.asOrderedDay(spelling, "mdy")}) AS mdy
    FROM (SELECT spelling, count() AS cells FROM (${spellings}) WHERE length(spelling) <= 30 GROUP BY spelling)
    WHERE isNotNull(dmy) OR isNotNull(mdy)`);
  const { lead, example } = await bench.row<{ lead: number; example: string }>(sql`
    SELECT toInt64(sumIf(cells, isNotNull(dmy))) - toInt64(sumIf(cells, isNotNull(mdy))) AS lead,
      minIf(spelling, ifNull(dmy != mdy, 0)) AS example FROM ${days}`);
  if (!dateOrder && lead === 0 && example !== "") {
    throw new CorralError("import.ambiguousDate", { column: column.name, example });
  }
  const order = raw(dateOrder ?? (lead < 0 ? "mdy" : "dmy"));
  const listed = sql`(
    SELECT (groupArray(spelling), groupArray(assumeNotNull(${cells.dayText(order)}))) FROM ${days} WHERE isNotNull(${order}))`;
  const lists = sql`assumeNotNull(${listed})`;
  return (text) => sql`transform(${text}, ${lists}.1, ${lists}.2, '')`;
}

function isoFromParts(parts: Sql, dayOf: (spelling: Sql) => Sql): Sql {
  const part = (position: number): Sql => sql`${parts}[${raw(position)}]`;
  const hour = sql`toUInt8OrZero(${part(3)})`;
  const half = sql`upper(concat(${part(2)}, ${part(7)}))`;
  const fullHour = sql`multiIf(${half} = '', ${hour}, ${hour} > 12, 99, ${hour} % 12 + 12 * (${half} IN ('PM', ${"下午"})))`;
  const two = (text: Sql): Sql => sql`leftPad(${text}, 2, '0')`;
  return sql`concat(${dayOf(part(1))}, ' ', ${two(sql`toString(${fullHour})`)}, ':', ${two(part(4))}, ':', ${two(part(5))},
    '.', rightPad(${part(6)}, 3, '0'), upper(${part(8)}))`;
}

/** A staged row's time in milliseconds since 1970, or NULL. Only the forms that the file has are tried. */
export async function readTimes(
  bench: Workbench,
  column: Column,
  timeZone: string,
  conventions: Conventions,
): Promise<Sql> {
  const text = cells.trimmed(cellColumn(column.index));
  const is = (pattern: string): Sql => sql`match(${text}, ${pattern})`;
  const milliseconds = sql`toInt64(toDecimal64OrZero(${text}, 3) * 1000)`;
  const serial = sql`toDateTime(toUInt32(round((toFloat64OrZero(${text}) - ${raw(SERIAL_OF_1970)}) * 86400)), 'UTC')`;
  const readings: Record<string, Sql> = {
    [ISO]: parse(text, timeZone),
    // 2024030514 is an hour of a day, since as seconds it has yet to come.
    [UNIX_SECONDS]: sql`if(${is(COMPACT_HOUR)} AND ${milliseconds} > ${Date.now()}, ${parse(sql`concat(${text}, '0000')`, timeZone)}, ${milliseconds})`,
    [UNIX_MILLISECONDS]: sql`toInt64OrZero(left(${text}, 13))`,
    [SERIAL]: parse(sql`toString(${serial})`, timeZone),
  };
  const patterns = Object.keys(readings);
  // A row's form is the position of its pattern, or -1.
  const form = patterns.reduceRight(
    (otherwise, pattern, index) => sql`if(${is(pattern)}, ${raw(index)}, ${otherwise})`,
    sql`-1`,
  );
  const rows = sql`FROM ${bench.table("staged")} WHERE problem = ''`;
  const found = await bench.rows<{ form: number }>(sql`SELECT DISTINCT ${form} AS form ${rows}`);

  let time = sql`CAST(NULL, 'Nullable(Int64)')`;
  if (found.some((each) => each.form === -1)) {
    const spellings = sql`SELECT ${withParts(text)}[1] AS spelling ${rows} AND ${form} = -1`;
    const iso = isoFromParts(
      withParts(text),
      await readDays(bench, column, spellings, conventions),
    );
    time = sql`if(match(${iso}, ${ISO}), ${parse(iso, timeZone)}, NULL)`;
  }
  for (const pattern of patterns.filter((_, index) => found.some((each) => each.form === index))) {
    time = sql`if(${is(pattern)}, ${readings[pattern] as Sql}, ${time})`;
  }
  return sql`if(${time} >= 0 AND ${time} < ${LATEST_MS}, ${time}, NULL)`;
}
