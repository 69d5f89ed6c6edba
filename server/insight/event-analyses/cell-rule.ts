// A cell as the rule that has its users, so that the audience can be edited and stays current.

import { queryReader } from "#engine/event-store/query-reader";
import type { Catalog } from "#kernel/catalog/catalog";
import type { AnalysisScope, Cell, Interval, SeriesKey } from "#shared/analyses";
import { CorralError } from "#shared/errors";
import { periodStart } from "#shared/periods";
import type { Bound, RuleNode, Step } from "#shared/rule";
import { foldName } from "#shared/text";
import { dayNumber, isoDay } from "#shared/values";
import { narrow } from "./series";

const LONGER_THAN_A_PERIOD = "32d";

type RuledCell = Exclude<Cell, { type: "paths" }>;

interface Dates {
  from?: Bound | undefined;
  to?: Bound | undefined;
}

/** A rule is stored as JSON, where what is left out must not be there. */
function present<Fields extends object>(fields: Fields): Fields {
  const entries = Object.entries(fields).filter(
    ([, value]) => value !== undefined && !(Array.isArray(value) && value.length === 0),
  );
  return Object.fromEntries(entries) as Fields;
}

function did({ event, where }: Step, { from, to }: Dates): RuleNode {
  return present({ type: "event" as const, event, where, from, to });
}

/** The analysis's dates as fixed days, and within them the period that is `count` after the given one. */
function datesOf(
  catalog: Catalog,
  query: AnalysisScope & { interval: Interval },
  period: string,
  count = 0,
): { start: string | undefined; from: string; to: string } {
  const reader = queryReader(catalog);
  const [low, high] = [query.from, query.to].map((bound) => bound && reader.day(bound));
  const startOf = (later: number): number =>
    periodStart(dayNumber(period) ?? 0, query.interval, later);
  return {
    start: low === undefined ? undefined : isoDay(Number(low)),
    from: isoDay(Math.max(startOf(count), Number(low ?? Number.NEGATIVE_INFINITY))),
    to: isoDay(Math.min(startOf(count + 1), Number(high ?? Number.POSITIVE_INFINITY))),
  };
}

/** Within the cohort's own period, a return is later than a start, or is the start event itself. */
function returnedAtOnce(start: Step, back: Step, { from, to }: Dates): RuleNode {
  const steps = [start, back].map(present);
  const later: RuleNode = { type: "sequence", steps, within: LONGER_THAN_A_PERIOD, from, to };
  if (foldName(start.event) !== foldName(back.event)) return later;
  const both = { event: start.event, where: steps.flatMap(({ where = [] }) => where) };
  return { type: "or", children: [later, did(both, { from, to })] };
}

function conditionsOf(catalog: Catalog, cell: RuledCell, first: Step): RuleNode[] {
  switch (cell.type) {
    case "trend":
      return [did(first, datesOf(catalog, cell.query, cell.period))];
    case "topValues": {
      const { property, lookup } = cell.query;
      const where = [...(first.where ?? []), present({ property, lookup, in: [cell.value] })];
      return [did({ ...first, where }, cell.query)];
    }
    case "funnel": {
      const { steps, within, from, to } = cell.query;
      if (cell.step > steps.length || (cell.dropped && cell.step === 1)) {
        throw new CorralError("analysis.noSuchCell");
      }
      const reached = (step: number): RuleNode => {
        const own = [first, ...steps.slice(1, step)].map(present);
        return present({ type: "sequence" as const, steps: own, within, from, to });
      };
      return cell.dropped
        ? [{ type: "except", include: reached(cell.step - 1), exclude: reached(cell.step) }]
        : [reached(cell.step)];
    }
    case "retention": {
      const { query, period, after } = cell;
      const dates = datesOf(catalog, query, period);
      const earlier = did(first, { from: dates.start, to: dates.from });
      const returned =
        after === 0
          ? returnedAtOnce(first, query.return, dates)
          : did(query.return, datesOf(catalog, query, period, after));
      return [
        dates.start === dates.from
          ? did(first, dates)
          : { type: "except", include: did(first, dates), exclude: earlier },
        ...(after === undefined ? [] : [returned]),
      ];
    }
  }
}

export function firstStepOf(cell: Cell): Step {
  if (cell.type === "funnel") return cell.query.steps[0] as Step;
  return cell.type === "retention" ? cell.query.start : cell.query;
}

export function ruleOfCell(catalog: Catalog, cell: RuledCell, series: SeriesKey): RuleNode {
  const { nodes, first } = narrow(catalog, cell.query, firstStepOf(cell), series);
  const children = [...nodes, ...conditionsOf(catalog, cell, first)];
  return children.length > 1 ? { type: "and", children } : (children[0] as RuleNode);
}
