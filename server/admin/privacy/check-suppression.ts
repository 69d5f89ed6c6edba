import { withRun } from "#engine/layers/run";
import { openWorkbench } from "#engine/layers/workbench";
import { isMember } from "#engine/rules/membership";
import { withAllParts } from "#engine/searches/kept";
import { unattended } from "#kernel/jobs/context";
import type { Stores } from "#kernel/stores";
import { readList, selectListed, selectSuppressed } from "#library/suppression/list";
import { currentIds, search } from "#library/suppression/search";
import { findSuppressed } from "#library/suppression/users";
import { array, type Sql, sql } from "#platform/warehouse/sql";
import type { SuppressionCheck, SuppressionQuestion } from "#shared/privacy";
import { foldName } from "#shared/text";
import { checkFit } from "./ids/id-shapes";
import { readOneId } from "./ids/pasted";
import { describeChange } from "./read";
import { digestEntries, findType } from "./suppression/digests";
import { findMatched } from "./suppression/job";

function asEntries(ids: readonly string[]): Sql {
  return sql`(SELECT toUInt32(1) AS line, arrayJoin(${array("String", ids)}) AS entry, true AS usable)`;
}

/** Tests one ID as a change would read it: whether it is on the list, and what keeps its users out. */
export function checkSuppression(
  stores: Stores,
  question: SuppressionQuestion,
  signal?: AbortSignal,
): Promise<SuppressionCheck> {
  const { db, warehouse } = stores;
  const idType = foldName(question.idType);
  return withRun(unattended(stores, signal), async (run) => {
    findType(run.catalog, idType);
    const suppressed = await findSuppressed(run);
    const list = await readList(db);
    const bench = await openWorkbench(run, "scratch");
    const given = question.id.toWellFormed().trim();
    const id = readOneId(given, idType);
    await checkFit(bench, asEntries([id]), idType);
    // An import may have stored an address with its stray marks.
    const entries = asEntries(idType === "email" ? [id, given] : [id]);
    const { digests } = await digestEntries(bench, entries, { ...question, idType });
    const hits = await search(bench, currentIds(run, idType), digests);
    const matched = await findMatched(run, list, digests, hits);
    const [users = 0, barred = 0] = await run.count(matched, run.sets.and([matched, suppressed]));
    const isTheirs = isMember(await withAllParts(run, matched), warehouse.buckets);
    const additionsOf = (pairs: Sql): Promise<{ added: number }[]> =>
      warehouse.rowsOfEveryShard(
        sql`SELECT DISTINCT added FROM (${selectListed(list)})
          WHERE (type, digest) IN (SELECT type, digest FROM ${pairs})`,
        run.options,
      );
    const own = await additionsOf(sql`(${digests})`);
    const ofUsers = await additionsOf(sql`(${selectSuppressed(list)}) WHERE ${isTheirs}`);
    const changes = await db.suppressionChange.findMany({
      where: { id: { in: [...own, ...ofUsers].map(({ added }) => added) } },
      orderBy: { id: "desc" },
    });
    return {
      listed: own.length > 0,
      users,
      suppressed: barred,
      changes: changes.map(describeChange),
    };
  });
}
