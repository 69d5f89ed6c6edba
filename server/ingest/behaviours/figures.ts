// Each aggregate as SQL over one user's events, which have `time`, `properties` and the property's number as `amount`.

import { PLACES } from "#engine/rules/conditions/event-filter";
import { dayOf, MILLISECONDS } from "#engine/rules/conditions/event-sql";
import { raw, type Sql, sql } from "#platform/warehouse/sql";
import type { BehaviourDefinition } from "#shared/behaviours";

const ROUNDED_PLACES = raw(4);

/** In a wider type, since the engine does not notice when a sum overflows. */
function widened(number: Sql): Sql {
  return sql`toDecimal256(${number}, ${raw(PLACES)})`;
}

/** Between the two nearest amounts, as a spreadsheet has it. The engine's own way of doing that is in floats. */
function percentileOf(percent: number): Sql {
  const amounts = sql`arraySort(groupArray(amount))`;
  const hundredths = sql`((greatest(count(amount), 1) - 1) * ${percent})`;
  const at = (offset: number): Sql =>
    widened(sql`${amounts}[intDiv(${hundredths}, 100) + ${offset}]`);
  return sql`if(count(amount) = 0, NULL, ${at(1)} + (${at(2)} - ${at(1)}) * (${hundredths} % 100) / 100)`;
}

/** The lines of one order share a moment, and so make no gap between them. */
function meanGap(): Sql {
  const span = widened(sql`max(${MILLISECONDS}) - min(${MILLISECONDS})`);
  const gaps = sql`(uniqExact(time) - 1)`;
  return sql`if(${gaps} = 0, NULL, round(${span} / (86400000 * greatest(1, ${gaps})), ${ROUNDED_PLACES}))`;
}

interface Setting {
  readonly today: number;
  readonly timeZone: string;
  /** The number of different values that the property has. */
  readonly distinct: Sql;
}

/** For an aggregate that gives a choice, it is what ranks one value's events: the highest wins. */
export function figureOf(
  { aggregate, percentile = 50 }: BehaviourDefinition,
  { today, timeZone, distinct }: Setting,
): Sql {
  const total = sql`sum(${widened(sql`ifNull(amount, 0)`)})`;
  const day = dayOf(timeZone);
  switch (aggregate) {
    case "count":
      return sql`count()`;
    case "sum":
      return total;
    case "distinct":
      return distinct;
    case "average":
      return sql`if(count(amount) = 0, NULL, round(${total} / greatest(1, count(amount)), ${ROUNDED_PLACES}))`;
    case "min":
      return sql`min(amount)`;
    case "max":
      return sql`max(amount)`;
    case "median":
    case "percentile":
      return percentileOf(percentile);
    case "daysSinceLast":
      return sql`${today} - max(${day})`;
    case "daysSinceFirst":
      return sql`${today} - min(${day})`;
    case "firstDate":
      return sql`min(${day})`;
    case "lastDate":
      return sql`max(${day})`;
    case "meanGap":
      return meanGap();
    // Ties go to the later value, and then to the last in the alphabet.
    case "favourite":
      return sql`(count(), max(time))`;
    case "latest":
      return sql`max(time)`;
    case "first":
      return sql`-min(${MILLISECONDS})`;
  }
}
