import type { Catalog, CatalogAudience } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import { isCorralError } from "#shared/errors";
import type { Notice } from "#shared/notices";
import { resolveRules } from "../rules/resolve";
import type { SetNode } from "../rules/sets";
import { requireEveryone } from "../rules/stored-sets";
import { countInMemory, type Reuse } from "./count-in-memory";
import { countInEngine } from "./evaluate";
import { whileWaiting } from "./options";
import { planRules } from "./plan";

/** Audiences tend to share tags, so one scan serves many. */
const AUDIENCES_PER_STATEMENT = 50;

export type Measurement = { audience: CatalogAudience } & (
  | { count: number; setKey: string }
  | { count: null; problem: Notice; isBroken: boolean }
);

interface CountOptions {
  signal?: AbortSignal | undefined;
  /** Sizes by set key, which are not counted again. */
  known?: ReadonlyMap<string, number>;
  /** For layers that are not published, which are not worth loading into memory. */
  isOnShards?: boolean;
}

/** By SQL. It refuses to answer from shards that have lost data, so a caller may go on to read them. */
export async function countOnShards(
  { warehouse }: Stores,
  { workspace }: Catalog,
  everyone: SetNode,
  sets: readonly SetNode[],
  signal?: AbortSignal,
): Promise<number[]> {
  if (sets.length === 0) return [];
  const [found = 0, ...counts] = await countInEngine(
    warehouse,
    [everyone, ...sets],
    workspace.codeEnd,
    whileWaiting(signal),
  );
  requireEveryone(found, workspace.everyone);
  return counts;
}

/** Counts published sets, from memory if it can. An answer therefore says nothing about the state of the shards. */
export async function countSets(
  stores: Stores,
  catalog: Catalog,
  everyone: SetNode,
  sets: readonly SetNode[],
  signal?: AbortSignal,
  reuse: Reuse = "none",
): Promise<number[]> {
  if (sets.length === 0) return [];
  const all = [everyone, ...sets];
  const counts = await countInMemory(stores, catalog, all, whileWaiting(signal), reuse);
  if (!counts) return countOnShards(stores, catalog, everyone, sets, signal);
  requireEveryone(counts[0] ?? 0, catalog.workspace.everyone);
  return counts.slice(1);
}

async function countTogether(
  stores: Stores,
  catalog: Catalog,
  audiences: readonly CatalogAudience[],
  options: CountOptions,
): Promise<Measurement[]> {
  const { signal, known, isOnShards } = options;
  try {
    const roots = audiences.map(({ rule }) => rule.root);
    const { sets, toSet } = await planRules(stores, catalog, roots, whileWaiting(signal));
    const unknown = roots.map(toSet).filter(({ key }) => !known?.has(key));
    const countAll = isOnShards ? countOnShards : countSets;
    const counts = await countAll(stores, catalog, sets.everyone, unknown, signal);
    return audiences.map((audience) => {
      const set = toSet(audience.rule.root);
      const count = known?.get(set.key) ?? counts[unknown.indexOf(set)] ?? 0;
      return { audience, count, setKey: set.key };
    });
  } catch (error) {
    if (!isCorralError(error)) throw error;
    if (audiences.length === 1 || error.code === "engine.unreachable") {
      const problem = error.notice;
      return audiences.map((audience) => ({ audience, count: null, problem, isBroken: false }));
    }
    // Too much for one statement, or one of them is at fault: halving isolates it.
    const half = Math.ceil(audiences.length / 2);
    return [
      ...(await countTogether(stores, catalog, audiences.slice(0, half), options)),
      ...(await countTogether(stores, catalog, audiences.slice(half), options)),
    ];
  }
}

/** Counts a batch at a time. An audience that cannot be counted says why, and stops no other. */
export async function* measureAudiences(
  stores: Stores,
  catalog: Catalog,
  audiences: readonly CatalogAudience[],
  options: CountOptions = {},
): AsyncIterable<Measurement[]> {
  for (let start = 0; start < audiences.length; start += AUDIENCES_PER_STATEMENT) {
    options.signal?.throwIfAborted();
    const sound: CatalogAudience[] = [];
    const broken: Measurement[] = [];
    for (const audience of audiences.slice(start, start + AUDIENCES_PER_STATEMENT)) {
      try {
        resolveRules(catalog, [audience.rule.root]);
        sound.push(audience);
      } catch (error) {
        if (!isCorralError(error)) throw error;
        broken.push({ audience, count: null, problem: error.notice, isBroken: true });
      }
    }
    yield [...broken, ...(await countTogether(stores, catalog, sound, options))];
  }
}
