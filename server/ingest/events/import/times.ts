// Reads the time column. A time that does not exist is rejected, and never moved to one that does.

import type { Workbench } from "#engine/layers/workbench";
import * as cells from "#platform/warehouse/cells";
import * as moments from "#platform/warehouse/moments";
import { tidied } from "#platform/warehouse/spelling";
import { join, raw, type Sql, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import type { Conventions } from "../../formats/file";
import { cellColumn, IS_SOUND } from "../../imports/staged";
import type { Column } from "./plan";
import { readZones } from "./zones";

const OFFSET = String.raw`Z|UTC|GMT|[+-](?:0\d|1[0-4])(?::?[0-5]\d)?`;
// The engine would fill in a year, a month or a day that is zero. Some of the days that pass do not exist, which it sees.
const ISO = String.raw`^(?:19|20)\d\d-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])[T ](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?`;
const COMPACT = String.raw`^(\d{8})[T ]?(\d\d)(\d\d)(\d\d)?(\.\d+)?(${OFFSET})?$`;
const COMPACT_HOUR = String.raw`^20\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])([01]\d|2[0-3])$`;
/** As Java and Python write a float. With a plus and few digits, a spreadsheet has rounded it. */
const SCIENTIFIC = String.raw`^[1-9]\.(?:\d+E|\d{9,}[eE]\+?0?)(?:9|12|15)$`;
const UNIX_SECONDS = String.raw`^\d{9,10}(\.\d+)?$`;
/** Milliseconds, microseconds and nanoseconds. */
const UNIX_FINER = String.raw`^(\d{13}|1\d{15}|1\d{18})(\.\d+)?$`;
/** The offset only says where the moment was written. */
const DOT_NET = String.raw`^\\?/Date\(\d{13}([+-]\d{4})?\)\\?/$`;
const SERIAL = String.raw`^[345]\d{4}(\.\d+)?$`;
const SERIAL_OF_1970 = 25_569;
const LATEST_MS = Date.UTC(2100, 0, 1);
const MOST_ZONES = 1000;

const [text, parts] = [raw("written"), raw("parts")];

function parsedAsUtc(iso: Sql): Sql {
  return sql`toUnixTimestamp64Milli(parseDateTime64BestEffortOrNull(${iso}, 3, 'UTC'))`;
}

/** The forms that need no taking apart, by their patterns. */
function simpleForms(timeZone: string): Record<string, Sql> {
  const local = (wall: Sql): Sql => moments.momentOnClock(wall, timeZone);
  const fromSeconds = sql`toInt64(toDecimal64OrZero(${text}, 3) * 1000)`;
  const firstDigits = (digits: Sql): Sql => sql`toInt64OrZero(rightPad(${digits}, 13, '0'))`;
  const serial = sql`1000 * toInt64(round((toFloat64OrZero(${text}) - ${raw(SERIAL_OF_1970)}) * 86400))`;
  return {
    [`${ISO}$`]: local(parsedAsUtc(text)),
    [`${ISO} ?(?:${OFFSET})$`]: parsedAsUtc(text),
    // 2024030514 is an hour of a day, since as seconds it has yet to come.
    [UNIX_SECONDS]: sql`if(match(${text}, ${COMPACT_HOUR}) AND ${fromSeconds} > ${Date.now()},
      ${local(parsedAsUtc(sql`concat(${text}, '0000')`))}, ${fromSeconds})`,
    [UNIX_FINER]: firstDigits(text),
    [SCIENTIFIC]: firstDigits(sql`replaceRegexpAll(${text}, '[.]|[eE].*', '')`),
    [DOT_NET]: sql`toInt64OrZero(extract(${text}, '[0-9]+'))`,
    [SERIAL]: local(serial),
  };
}

/** Each distinct day is read once. Day and month are settled by the whole column, or asked for. */
async function readDays(
  bench: Workbench,
  column: Column,
  rows: Sql,
  { dateOrder }: Conventions,
): Promise<{ day: Sql; zones: string[] }> {
  const spelling = raw("spelling");
  const plain = sql`${cells.asDay(spelling)}, ${cells.asCompactDay(spelling)}`;
  const days = await bench.createTable(
    "days",
    sql`spelling String, zone String, cells UInt64, dmy Nullable(Int32), mdy Nullable(Int32)`,
    "spelling",
  );
  await bench.run(sql`
    INSERT INTO ${days}
    SELECT spelling, zone, cells, coalesce(${plain}, ${cells.asOrderedDay(spelling, "dmy")}) AS dmy,
      coalesce(${plain}, ${cells.asOrderedDay(spelling, "mdy")}) AS mdy
    FROM (
      SELECT ${moments.dayIn(parts)} AS spelling, ${moments.zoneIn(parts)} AS zone, count() AS cells FROM ${rows}
      WHERE length(spelling) BETWEEN 1 AND 30 GROUP BY spelling, zone)
    WHERE isNotNull(dmy) OR isNotNull(mdy)`);
  const { lead, example, zones } = await bench.row<{
    lead: number;
    example: string;
    zones: string[];
  }>(sql`
    SELECT toInt64(sumIf(cells, isNotNull(dmy))) - toInt64(sumIf(cells, isNotNull(mdy))) AS lead,
      minIf(spelling, ifNull(dmy != mdy, 0)) AS example, groupUniqArray(${raw(MOST_ZONES)})(zone) AS zones FROM ${days}`);
  if (!dateOrder && lead === 0 && example !== "") {
    throw new CorralError("import.ambiguousDate", { column: column.name, example });
  }
  const order = raw(dateOrder ?? (lead < 0 ? "mdy" : "dmy"));
  // The day before 1970 may still hold a moment of that year, so the one that stands for none is earlier.
  const lists = sql`assumeNotNull((SELECT (groupArray(spelling), groupArray(day))
    FROM (SELECT DISTINCT spelling, assumeNotNull(${order}) AS day FROM ${days} WHERE ${order} BETWEEN -1 AND 50000)))`;
  return {
    zones,
    day: sql`transform(${moments.dayIn(parts)}, ${lists}.1, ${lists}.2, toInt32(-9))`,
  };
}

/**
 * For a FROM clause: the staged rows, each with its `moment` in milliseconds since 1970, or NULL. Only the forms that
 * the file has are tried.
 */
export async function readTimes(
  bench: Workbench,
  column: Column,
  timeZone: string,
  conventions: Conventions,
): Promise<Sql> {
  const forms = Object.entries(simpleForms(timeZone)).map(([pattern, moment], index) => ({
    index,
    moment,
    test: sql`match(${text}, ${pattern})`,
  }));
  // A row's form is the position of its pattern, or -1.
  const withForm = (tried: typeof forms): Sql => {
    const cases = tried.map(({ test, index }) => sql`${test}, ${raw(index)}`);
    return sql`(SELECT *, ${cases.length > 0 ? sql`multiIf(${join(cases)}, -1)` : sql`-1`} AS form
      FROM (SELECT *, ${tidied(cellColumn(column.index))} AS written FROM ${bench.table("staged")}))`;
  };
  const found = await bench.rows<{ form: number }>(
    sql`SELECT DISTINCT form FROM ${withForm(forms)} WHERE ${IS_SOUND}`,
  );
  const present = forms.filter(({ index }) => found.some(({ form }) => form === index));

  let rows = withForm(present);
  let other = sql`CAST(NULL, 'Nullable(Int64)')`;
  if (found.some(({ form }) => form === -1)) {
    const spelt = sql`replaceRegexpOne(${cells.withNarrowDigits(sql`if(form = -1 AND length(written) <= 200, written, '')`)},
      ${COMPACT}, ${String.raw`\1 \2:\3:\4\5\6`})`;
    rows = sql`(SELECT *, ${moments.partsOfMoment(raw("spelt"))} AS parts FROM (SELECT *, ${spelt} AS spelt FROM ${rows}))`;
    const sound = sql`(SELECT parts FROM ${rows} WHERE ${IS_SOUND})`;
    const { day, zones } = await readDays(bench, column, sound, conventions);
    const inZone = await readZones(bench.stores.warehouse, zones, {
      timeZone,
      column: column.name,
    });
    const wall = sql`(toInt64(${day}) * 86400 + ${moments.secondsIn(parts)}) * 1000 + ${moments.millisecondsIn(parts)}`;
    rows = sql`(SELECT *, ${wall} AS wall FROM ${rows})`;
    other = inZone(raw("wall"), moments.zoneIn(parts));
  }
  const time = present.reduce(
    (otherwise, { index, moment }) => sql`if(form = ${raw(index)}, ${moment}, ${otherwise})`,
    other,
  );
  return sql`(SELECT *, if(given_time >= 0 AND given_time < ${LATEST_MS}, given_time, NULL) AS moment
    FROM (SELECT *, ${time} AS given_time FROM ${rows}))`;
}
