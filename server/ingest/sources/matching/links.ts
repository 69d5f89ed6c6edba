// A matched source remembers whom each identifier stood for when it last published. Without that, a change of the
// row could not reach a user who has since given the identifier up. The identifier is kept only as a keyed `mark`.

import { keyedHasher } from "#engine/dictionary/hashes";
import type { Run } from "#engine/layers/run";
import { keepAllocation, retireAllocation } from "#kernel/allocations/draft";
import type { Transaction } from "#platform/db/types";
import { type Copy, copyTable } from "#platform/warehouse/copy-table";
import { DURABLE } from "#platform/warehouse/schema";
import { array, raw, type Sql, sql } from "#platform/warehouse/sql";
import {
  IS_APPLIED,
  type Matching,
  type MatchRequest,
  matchCells,
} from "../../imports/match-cells";

export type Links = NonNullable<Copy["links"]>;

const MOST_BATCHES = 100;

/** `user` is the last one that the identifier matched alone. `doubt` is 0, or a hash of its present candidates. */
const LINK_COLUMNS = sql`mark FixedString(16), user String, doubt UInt64, isErased Bool`;
const IS_LINKED = raw("(user != '' OR doubt != 0 OR isErased)");

/** For a FROM clause. */
export function linksIn(links: Links | undefined): Sql {
  if (!links)
    return sql`(SELECT toFixedString('', 16) AS mark, '' AS user, toUInt64(0) AS doubt, false AS isErased WHERE 0)`;
  const batches = array("UInt32", links.batches);
  return sql`(SELECT mark, user, doubt, isErased FROM (
      SELECT * FROM ${copyTable(links)} WHERE has(${batches}, batch) ORDER BY mark, batch DESC LIMIT 1 BY mark
    ) WHERE ${IS_LINKED})`;
}

/** As `matchCells`, with what the links remember. */
export async function matchLinked(
  run: Run,
  cells: Sql,
  request: MatchRequest,
  links: Links | undefined,
): Promise<Matching> {
  const markOf = await keyedHasher(run.stores.db);
  const earlier =
    links &&
    sql`(SELECT max(text) AS cell, max(linked) AS user FROM (
        SELECT ${markOf(raw("cell"))} AS mark, cell AS text, '' AS linked, 0 AS side FROM ${cells}
        UNION ALL SELECT mark, '', user, 1 FROM ${linksIn(links)} WHERE user != '' OR isErased
      ) GROUP BY mark HAVING min(side) != max(side))`;
  return matchCells(run, cells, { ...request, earlier });
}

/**
 * A table with each identifier that has a link or had one: its `cell` if the source still has that, the link's
 * columns, its `formerUser` and `formerDoubt`, and whether it `hasChanged`.
 */
export async function compareLinks(
  { bench, verdicts, candidates }: Matching,
  before: Links | undefined,
): Promise<Sql> {
  const markOf = await keyedHasher(bench.stores.db);
  const compared = await bench.createTable(
    "compared",
    sql`${LINK_COLUMNS}, cell String, formerUser String, formerDoubt UInt64, hasChanged Bool`,
    "mark",
  );
  await bench.run(sql`
    INSERT INTO ${compared}
    SELECT mark, if(doubt != 0, formerUser, applied) AS user, doubt, erased OR (wasErased AND user = '' AND doubt = 0) AS isErased,
      cell, formerUser, formerDoubt, (user, doubt, isErased) != (formerUser, formerDoubt, wasErased)
    FROM (
      SELECT mark, max(text) AS cell, max(newUser) AS applied, max(newDoubt) AS doubt, max(newErased) AS erased,
        max(oldUser) AS formerUser, max(oldDoubt) AS formerDoubt, max(oldErased) AS wasErased
      FROM (
        SELECT ${markOf(raw("cell"))} AS mark, cell AS text, if(${IS_APPLIED}, id, '') AS newUser, holders AS newDoubt,
          toBool(verdict = 'erased') AS newErased, '' AS oldUser, toUInt64(0) AS oldDoubt, false AS oldErased
        FROM ${verdicts} AS judged
        LEFT JOIN (SELECT id, bitOr(groupBitXor(intHash64(code)), 1) AS holders FROM ${candidates} GROUP BY id) AS several USING id
        WHERE verdict IN ('matched', 'created', 'ambiguous', 'erased')
        UNION ALL SELECT mark, '', '', 0, false, user, doubt, isErased FROM ${linksIn(before)}
      ) GROUP BY mark)`);
  return compared;
}

export interface WrittenLinks {
  readonly links: Links;
  /** Part of the transaction that records `links` with the copy. */
  commit(transaction: Transaction): Promise<void>;
}

/** Appends the changes as a batch, which counts once it is listed. A long list of those is written as one again. */
export async function writeLinks(
  { bench }: Matching,
  compared: Sql,
  before: Links | undefined,
  { type, country }: MatchRequest,
): Promise<WrittenLinks> {
  const insert = (links: Pick<Links, "version">, test: Sql): Promise<void> =>
    bench.run(sql`
      INSERT INTO ${copyTable(links)} SELECT mark, user, doubt, isErased, ${bench.allocation} FROM ${compared} WHERE ${test}`);
  if (before && before.batches.length < MOST_BATCHES) {
    const hasChanges = await bench.hasRows(sql`${compared} WHERE hasChanged`);
    if (hasChanges) await insert(before, raw("hasChanged"));
    const batches = [...before.batches, ...(hasChanges ? [bench.allocation] : [])];
    return { links: { ...before, batches, type, country }, commit: async () => {} };
  }
  const links = { version: await bench.draft("copy"), batches: [bench.allocation], type, country };
  await bench.run(sql`
    CREATE TABLE ${copyTable(links)} (${LINK_COLUMNS}, batch UInt32) ENGINE = MergeTree ORDER BY mark SETTINGS ${DURABLE}`);
  await insert(links, IS_LINKED);
  return {
    links,
    async commit(transaction) {
      await keepAllocation(transaction, links.version, 0);
      if (before) await retireAllocation(transaction, before.version);
    },
  };
}
