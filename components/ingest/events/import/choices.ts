import type { EventImport } from "@/server/shared/events";
import type { Preview } from "@/server/shared/imports";
import type { Match } from "@/server/shared/matching";

export const PROPERTY_READINGS = ["choice", "number", "date", "list"] as const;
type PropertyReading = (typeof PROPERTY_READINGS)[number];

export interface ColumnChoices {
  skip?: string[];
  /** By column, where the cells are not to decide. */
  readings?: Record<string, PropertyReading | undefined>;
}

export interface ColumnPlan extends ColumnChoices {
  /** The columns that have no role of their own. */
  others: string[];
}

/** Only what the person has changed, so that it survives a new preview and a failed import. */
export interface Choices extends ColumnChoices {
  id?: string;
  match?: Match | undefined;
  time?: string;
  /** Null when every row is the same event. */
  event?: string | null;
  eventName?: string;
  timeZone?: string;
  append?: boolean;
}

export interface Plan extends Choices, ColumnPlan {
  columns: string[];
}

const TIME_HEADING = /time|date|^ts$|_at$|时间|日期/i;
/** Analytics exports have these beside other dates. */
const EXACT_TIME_HEADING = /^(event_time(stamp)?|properties\.time)$/;
const EVENT_HEADING = /^(event|event[ _]?(name|type)|action|事件|事件名称?|行为)$/i;

/** What the import will do: the columns suggested by the headings, overridden by the person's choices. */
export function planEvents(preview: Preview, choices: Choices): Plan {
  const named = preview.columns.filter(({ name }) => name !== "");
  const columns = named.map(({ name }) => name);
  const known = (name: string | undefined): string | undefined =>
    columns.find((own) => own === name);
  const id = known(choices.id) ?? named.find(({ likelyId }) => likelyId)?.name;
  const time =
    known(choices.time) ??
    columns.find((name) => EXACT_TIME_HEADING.test(name)) ??
    named.find(({ likelyKind }) => likelyKind === "date")?.name ??
    columns.find((name) => TIME_HEADING.test(name));
  const event =
    choices.event === null
      ? null
      : (known(choices.event) ?? columns.find((name) => EVENT_HEADING.test(name.trim())) ?? null);
  const others = columns.filter((name) => ![id, time, event].includes(name));
  const skip = others.filter((name) => choices.skip?.includes(name));
  const timeZone = choices.timeZone ?? preview.timeZone ?? undefined;
  return { ...choices, timeZone, id, time, event, skip, columns, others: [...new Set(others)] };
}

export function readingsOf(plan: ColumnPlan): Pick<EventImport, "kinds" | "multi"> {
  const chosen = Object.entries(plan.readings ?? {}).filter(([name]) => plan.others.includes(name));
  const kinds = chosen.flatMap(([column, kind]) =>
    kind && kind !== "list" ? { column, kind } : [],
  );
  const multi = chosen.flatMap(([column, kind]) => (kind === "list" ? column : []));
  return { kinds, multi };
}

/** The request to send, or undefined while a choice is missing. */
export function toRequest(
  plan: Plan,
): Omit<EventImport, "uploadId" | "multiSeparator"> | undefined {
  const { id, match, time, event, timeZone, skip = [], append = false } = plan;
  const eventName = plan.eventName?.trim();
  if (id === undefined || time === undefined || !(event || eventName)) return undefined;
  const { kinds, multi } = readingsOf(plan);
  return {
    id,
    match,
    time,
    ...(event ? { event } : { eventName }),
    timeZone,
    skip,
    kinds,
    multi,
    append,
  };
}
