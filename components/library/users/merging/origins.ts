// Which of a merged user's IDs each value came from.
import { groupBy } from "es-toolkit";
import type { UserPart } from "@/server/shared/users";

type Held = UserPart["tags"][number];

/** Some values of a tag, and the IDs that have just those. */
export interface Origin {
  held: Held;
  ids: string[];
}

const LONGEST_SHOWN = 40;

/** For an ID within a sentence. Its ends are kept, since that is where IDs tend to differ. */
export function shortId(id: string): string {
  const letters = [...id];
  if (letters.length <= LONGEST_SHOWN) return id;
  return `${letters.slice(0, 24).join("")}…${letters.slice(-12).join("")}`;
}

function keyOf({ value, dimensions }: Held["values"][number]): string {
  return JSON.stringify([value, dimensions]);
}

/** The parts' own values of a tag: those that the merged user has, and those that lost to another's. */
export function originsOfTag(
  merged: Held,
  parts: readonly UserPart[],
): Record<"kept" | "lost", Origin[]> {
  const shown = new Set(merged.values.map(keyOf));
  function collect(isKept: boolean): Origin[] {
    const found = parts.flatMap(({ id, tags }) => {
      const own = tags.find(({ key }) => key === merged.key)?.values ?? [];
      const values = own.filter((value) => shown.has(keyOf(value)) === isKept);
      return values.length > 0 ? { id, values } : [];
    });
    return Object.values(groupBy(found, ({ values }) => values.map(keyOf).join())).map((same) => {
      const values = same[0]?.values ?? [];
      return { held: { ...merged, values, total: values.length }, ids: same.map(({ id }) => id) };
    });
  }
  // In a list that is cut short, a value that is not shown has not lost.
  return { kept: collect(true), lost: merged.total > shown.size ? [] : collect(false) };
}

export function originsOfIdentifier(
  type: string,
  value: string,
  parts: readonly UserPart[],
): string[] {
  return parts
    .filter(({ identifiers }) =>
      identifiers.some((own) => own.type === type && own.values.includes(value)),
    )
    .map(({ id }) => id);
}
