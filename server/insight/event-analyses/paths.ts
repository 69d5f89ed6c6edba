// Each user has one path: from their first such event onward, or back from their last.

import { durationMs } from "#engine/rules/conditions/event-filter";
import { matches } from "#engine/rules/conditions/event-sql";
import { Timelines } from "#engine/rules/conditions/timelines";
import type { Stores } from "#kernel/stores";
import type { CodeRange } from "#platform/warehouse/buckets";
import { array, raw, type Sql, sql } from "#platform/warehouse/sql";
import { ANALYSIS_LIMITS, type PathNode, type Paths, type PathsQuery } from "#shared/analyses";
import { foldName } from "#shared/text";
import { type Analysis, openAnalysis, perUser } from "./series";

interface Move {
  readonly series: number;
  /** That of the target, which is empty where the path ends. */
  readonly step: number;
  readonly source: string;
  readonly target: string;
  readonly users: number;
}

/** Rows of `series`, `code` and `path`. Events of one moment follow the anchor, in the order of their names. */
export function selectPaths(analysis: Analysis, query: PathsQuery, codes: CodeRange): Sql {
  const anchored = sql`code IN (SELECT code FROM ${analysis.rows(matches(analysis.first), codes)})`;
  // Kind 0 is the anchor, and every other event's is the position of its name.
  const names = [...analysis.catalog.workspace.events.names.keys()].sort((left, right) =>
    Buffer.compare(Buffer.from(left), Buffer.from(right)),
  );
  const keys = array("String", names);
  const positions = array(
    "UInt16",
    names.map((_, index) => index + 1),
  );
  const timelines = new Timelines(names.length + 1);
  const blocks = timelines.selectBlocks(
    analysis.rows(anchored, codes),
    sql`if(${analysis.isFirst}, 0, transform(event, ${keys}, ${positions}, 0))`,
    query.direction === "before",
  );
  const mark = raw("mark");
  const kind = timelines.kindOf(mark);
  const isInTime = timelines.isWithin(mark, raw("start"), durationMs(query.within));
  const inTime = sql`arrayMap(
    mark -> toUInt16(if(${kind} = 0, ${names.indexOf(analysis.first.key) + 1}, ${kind})),
    arrayFilter(mark -> ${isInTime}, onward))`;
  const steps = sql`arraySlice(${query.mergeRepeats ? sql`arrayCompact(${inTime})` : inTime}, 1, ${query.steps + 1})`;
  return sql`
    SELECT series, code, arrayMap(position -> ${keys}[position], ${steps}) AS path
    FROM (SELECT *, onward[1] AS start FROM (${timelines.selectOnward(blocks, sql`${kind} = 0`)}))`;
}

/** A test of the column `path`. */
export function passesThrough({ step, events }: PathNode): Sql {
  const keys = array("String", events.map(foldName));
  return events.length === 0 ? sql`length(path) = ${step}` : sql`path[${step + 1}] IN ${keys}`;
}

/** Keeps the commonest events of each step, and takes the others together. */
function drawPaths(
  moves: readonly Move[],
  nameOf: (key: string) => string,
): Pick<Paths["series"][number], "nodes" | "links"> {
  const arrivals: Map<string, number>[] = [];
  function arrive(step: number, key: string, users: number): void {
    arrivals[step] ??= new Map();
    arrivals[step].set(key, (arrivals[step].get(key) ?? 0) + users);
  }
  for (const { step, source, target, users } of moves) {
    if (step === 1) arrive(0, source, users);
    arrive(step, target, users);
  }

  const nodes: Paths["series"][number]["nodes"] = [];
  const places = new Map<string, number>();
  for (const [step, arrived] of arrivals.entries()) {
    const usersOf = (key: string): number => arrived.get(key) ?? 0;
    const keys = [...arrived.keys()].filter(Boolean).sort();
    keys.sort((left, right) => usersOf(right) - usersOf(left));
    const rare = keys.splice(ANALYSIS_LIMITS.eventsPerPathStep);
    for (const group of [...keys.map((key) => [key]), rare, [""]]) {
      const users = group.reduce((total, key) => total + usersOf(key), 0);
      if (users === 0) continue;
      for (const key of group) places.set(`${step} ${key}`, nodes.length);
      nodes.push({ step, events: group.filter(Boolean).map(nameOf), users });
    }
  }

  const links = new Map<string, Paths["series"][number]["links"][number]>();
  for (const move of moves) {
    const source = places.get(`${move.step - 1} ${move.source}`) ?? 0;
    const target = places.get(`${move.step} ${move.target}`) ?? 0;
    const users = (links.get(`${source} ${target}`)?.users ?? 0) + move.users;
    links.set(`${source} ${target}`, { source, target, users });
  }
  const ordered = [...links.values()].sort(
    (left, right) => left.source - right.source || left.target - right.target,
  );
  return { nodes, links: ordered };
}

export async function tracePaths(
  stores: Stores,
  query: PathsQuery,
  signal?: AbortSignal,
): Promise<Paths> {
  const analysis = await openAnalysis(stores, query, query, signal);
  const moves = await perUser<Move>(
    analysis,
    (codes) => sql`
      SELECT series, step, path[step] AS source, path[step + 1] AS target, count() AS users
      FROM (${selectPaths(analysis, query, codes)})
      ARRAY JOIN range(1, least(length(path), ${raw(query.steps)}) + 1) AS step
      GROUP BY series, step, source, target`,
  );
  const { names } = analysis.catalog.workspace.events;
  return {
    series: analysis.series.map((name, index) => ({
      ...name,
      ...drawPaths(
        moves.filter(({ series }) => series === index + 1),
        (key) => names.get(key)?.name ?? key,
      ),
    })),
    warnings: await analysis.warnings(),
  };
}
