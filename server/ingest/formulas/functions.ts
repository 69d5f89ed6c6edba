// Which of the engine's functions a formula may call. The guard has already refused those that reach outside it.

import type { Shard } from "#platform/warehouse/shard";
import { sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";

export interface EngineFunction {
  /** Its own, whichever alias or case was typed. */
  readonly name: string;
  readonly category: string;
}

export type FindFunction = (typed: string) => EngineFunction;

interface Listed {
  name: string;
  aliasOf: string;
  category: string;
  ignoresCase: number;
  isAggregate: number;
}

/** With these a user's value would depend on other users, on chance or on the hour. */
const UNSTEADY_CATEGORIES = ["Random Number", "Time Series", "Time Window"];
const UNSTEADY =
  /^(arrayJoin|untuple|generate.*|array(Partial)?Shuffle|arrayRandomSample|dateTimeToUUIDv7|nowInBlock.*|UTCTimestamp|localtime)$/;

const listsByShard = new WeakMap<Shard, readonly Listed[]>();

export async function loadFunctions(shard: Shard): Promise<FindFunction> {
  const all =
    listsByShard.get(shard) ??
    (await shard.rows<Listed>(sql`
      SELECT name, alias_to AS aliasOf, toString(categories) AS category, case_insensitive AS ignoresCase,
        is_aggregate AS isAggregate
      FROM system.functions`));
  listsByShard.set(shard, all);

  return (typed) => {
    const folded = typed.toLowerCase();
    const named =
      all.find(({ name }) => name === typed) ??
      all.find(({ name, ignoresCase }) => ignoresCase && name.toLowerCase() === folded);
    const own = all.find(({ name }) => name === named?.aliasOf) ?? named;
    if (!own) {
      // Aggregates such as `sumIf` are put together from a name and a suffix, and are not listed.
      const isAggregate = all.some(
        ({ name, isAggregate }) =>
          isAggregate && /^[A-Z]/.test(typed.replace(name, "")) && typed.startsWith(name),
      );
      const code = isAggregate ? "formula.notPerUser" : "formula.unknownFunction";
      throw new CorralError(code, { word: typed });
    }
    if (own.isAggregate || UNSTEADY_CATEGORIES.includes(own.category) || UNSTEADY.test(own.name)) {
      throw new CorralError("formula.notPerUser", { word: typed });
    }
    return own;
  };
}
