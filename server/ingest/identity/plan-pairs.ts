// A file of pairs says whom to merge into whom. A row that is in doubt is rejected, with all that contradict it.
import { storedId } from "#engine/dictionary/aliases";
import { testOfErasure } from "#engine/dictionary/hashes";
import type { Workbench } from "#engine/layers/workbench";
import { Forest } from "#engine/persons/forest";
import { type Persons, readPersons } from "#engine/persons/persons";
import { isMemberAtHome } from "#engine/rules/membership";
import type { Stores } from "#kernel/stores";
import { trimmed, withoutZeroFraction } from "#platform/warehouse/cells";
import { insertNumbers, readNumbers } from "#platform/warehouse/numbers";
import { isNoId } from "#platform/warehouse/spelling";
import { among, array, join, raw, type Sql, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import { IDENTITY_LIMITS } from "#shared/identity";
import type { Reading } from "#shared/imports";
import { notice } from "#shared/notices";
import { type OpenOptions, openTableFile, type TableFile } from "../formats/file";
import { findCodes } from "../imports/codes";
import { type ColumnPlan, findColumn } from "../imports/columns";
import { describeRejections } from "../imports/load-staged";
import { groupRejections, storeRejectedRows } from "../imports/rejections";
import { stageFile } from "../imports/stage-file";
import { cellColumn, idProblems } from "../imports/staged";
import { findObjections, type MergePlan } from "./plan";

const PROBLEMS = ["samePerson", "twoTargets", "cycle", "tooLarge", "different", "undone"] as const;
type Problem = (typeof PROBLEMS)[number];

const REJECTION_WARNINGS = 10;

interface Pair {
  readonly row: number;
  readonly code: number;
  readonly target: number;
}

export async function openPairs(
  stores: Stores,
  reading: Reading,
  opening?: OpenOptions,
): Promise<{ file: TableFile; plan: ColumnPlan; intoIndex: number }> {
  const file = await openTableFile(stores, reading, opening);
  const names = file.head.columns;
  const plan = {
    names,
    idIndex: findColumn(names, "from"),
    tags: [],
    identifiers: [],
    warnings: [],
  };
  return { file, plan, intoIndex: findColumn(names, "into") };
}

/** Rejects the rows that do not name two users, and returns the others. */
async function readKnown(
  bench: Workbench,
  skipped: Sql,
  { rows, fromIndex, intoIndex }: Record<"rows" | "fromIndex" | "intoIndex", number>,
): Promise<Pair[]> {
  const { sets, stores } = bench;
  const { db, warehouse } = stores;
  const given = storedId(trimmed(cellColumn(intoIndex)));
  const isErased = (await testOfErasure(db))?.(raw("other")) ?? sql`0`;
  const named = await bench.createTable(
    "named",
    sql`row UInt32, id String, other String, own String, others String`,
    "row",
  );
  await bench.run(sql`
    INSERT INTO ${named} SELECT row, id, ${withoutZeroFraction(raw("given"))} AS other, toString(problem),
      multiIf(${isErased}, 'erased', ${isNoId(raw("given"))}, 'noId', ${idProblems(raw("given"))}, '')
    FROM (SELECT row, id, problem, ${given} AS given FROM ${bench.table("staged")} WHERE row <= ${rows})`);
  const coded = await findCodes(
    bench,
    "coded",
    sql`(SELECT text AS id, xxh3(text) AS hash FROM (SELECT arrayJoin([id, other]) AS text FROM ${named}))`,
  );
  const isUser = isMemberAtHome(warehouse, sets.named);
  const users = sql`SELECT id, toNullable(code) AS found FROM ${coded} WHERE ${isUser}`;
  const judged = await bench.createTable(
    "judged",
    sql`row UInt32, code UInt32, target UInt32, fault Tuple(String, Int32)`,
    "row",
  );
  await bench.run(sql`
    INSERT INTO ${judged} SELECT row, ifNull(sources.found, 0), ifNull(targets.found, 0), multiIf(
        own IN ('tooFewCells', 'tooManyCells'), (own, -1), own != '', (own, ${fromIndex}), others != '', (others, ${intoIndex}),
        isNull(sources.found), ('unknownUser', ${fromIndex}), isNull(targets.found), ('unknownUser', ${intoIndex}), ('', -1))
    FROM ${named} AS named
    LEFT ANY JOIN (${users}) AS sources ON named.id = sources.id
    LEFT ANY JOIN (${users}) AS targets ON named.other = targets.id`);
  await bench.run(
    sql`INSERT INTO ${skipped} SELECT row, fault.1, fault.2 FROM ${judged} WHERE fault.1 != ''`,
  );
  const select = sql`SELECT row, code, target FROM ${judged} WHERE fault.1 = '' ORDER BY row`;
  const numbers = await readNumbers(warehouse.home, select, bench.options);
  return Array.from({ length: numbers.length / 3 }, (_, index) => {
    const [row = 0, code = 0, target = 0] = numbers.subarray(3 * index, 3 * index + 3);
    return { row, code, target };
  });
}

/** Nothing of an erased user's row is kept, even among the rejected ones. Staging sees only to the first column. */
async function blankErased(bench: Workbench, { names }: ColumnPlan, skipped: Sql): Promise<void> {
  const erased = await bench.rows<{ row: number }>(
    sql`SELECT row FROM ${skipped} WHERE reason = 'erased' AND row IN (SELECT row FROM ${bench.table("staged")} WHERE id != '')`,
  );
  if (erased.length === 0) return;
  const cells = names.map((_, index) => sql`${cellColumn(index)} = ''`);
  const rows = erased.map(({ row }) => row);
  await bench.run(
    sql`ALTER TABLE ${bench.table("staged")} UPDATE id = '', ${join(cells)} WHERE row IN ${among("UInt32", rows)}`,
    { mutations_sync: 1 },
  );
}

/** The persons from whom the targets lead back to themselves. Each has one target. */
function findCycles(targets: ReadonlyMap<number, number>): Set<number> {
  const walks = new Map<number, number>();
  const cyclic = new Set<number>();
  for (const start of targets.keys()) {
    let own: number | undefined = start;
    for (; own !== undefined && !walks.has(own); own = targets.get(own)) walks.set(own, start);
    if (own === undefined || walks.get(own) !== start) continue;
    for (; own !== undefined && !cyclic.has(own); own = targets.get(own)) cyclic.add(own);
  }
  return cyclic;
}

/** The pairs that contradict themselves or each other. */
function findContradictions(
  pairs: readonly Pair[],
  persons: Persons,
): (pair: Pair) => Problem | undefined {
  const targets = new Map<number, number>();
  const torn = new Set<number>();
  for (const { code, target } of pairs) {
    const [from, into] = [persons.personOf(code), persons.personOf(target)];
    if (from === into) continue;
    if ((targets.get(from) ?? into) !== into) torn.add(from);
    targets.set(from, into);
  }
  for (const from of torn) targets.delete(from);
  const cyclic = findCycles(targets);
  return ({ code, target }) => {
    const from = persons.personOf(code);
    if (code === target) return "samePerson";
    if (from === persons.personOf(target)) return undefined;
    if (torn.has(from)) return "twoTargets";
    return cyclic.has(from) ? "cycle" : undefined;
  };
}

export async function planPairs(
  bench: Workbench,
  reading: Reading,
  largestGroup: number,
): Promise<MergePlan> {
  const { stores, catalog, signal, options } = bench;
  const { home } = stores.warehouse;
  const { file, plan, intoIndex } = await openPairs(stores, reading, { signal, isThorough: true });
  const fromIndex = plan.idIndex ?? 0;
  const step = notice("import.readingFile");
  const rows = await stageFile(bench, plan, file, (share) => bench.progress(0.2 * share, step), {
    keepsFooter: true,
  });
  if (rows === 0) throw new CorralError("import.noRows");
  const limit = IDENTITY_LIMITS.pairsInFile;
  if (rows > limit) throw new CorralError("merge.tooManyPairs", { limit });
  bench.progress(0.2, notice("import.findingUsers"));
  const skipped = await bench.createTable(
    "skipped",
    sql`row UInt32, reason String, column Int32`,
    "row",
  );
  const known = await readKnown(bench, skipped, { rows, fromIndex, intoIndex });

  const persons = await readPersons(stores.warehouse, catalog.workspace);
  const contradictionIn = findContradictions(known, persons);
  const whole = new Forest(catalog.workspace.codeEnd, persons);
  const joining = new Set(
    known.filter((pair) => !contradictionIn(pair) && whole.join(pair.code, pair.target)),
  );
  const objectionTo = await findObjections(bench, whole, persons, {
    largestGroup,
    respectsUndoing: false,
  });
  const [links, faults]: [number[], number[]] = [[], []];
  for (const pair of known) {
    const { row, code, target } = pair;
    const isDone = persons.personOf(code) === persons.personOf(target);
    const problem = contradictionIn(pair) ?? (isDone ? undefined : objectionTo(code));
    if (problem) faults.push(row, PROBLEMS.indexOf(problem));
    else if (joining.has(pair)) links.push(row, code, target);
  }
  const table = await bench.createTable(
    "planned",
    sql`turn UInt32, code UInt32, target UInt32`,
    "turn",
  );
  const faulty = await bench.createTable("faulty", sql`row UInt32, problem UInt32`, "row");
  await insertNumbers(home, table, links, options);
  await insertNumbers(home, faulty, faults, options);
  await bench.run(
    sql`INSERT INTO ${skipped} SELECT row, ${array("String", PROBLEMS)}[problem + 1], ${fromIndex} FROM ${faulty}`,
  );
  await blankErased(bench, plan, skipped);
  const groups = await groupRejections(bench, plan);
  const warnings = groups
    .slice(0, REJECTION_WARNINGS)
    .map((group) => describeRejections(plan, group));
  const rejected = await bench.countRows(skipped);
  const merged = links.length / 3;
  const repeated = rows - rejected - merged;
  return {
    links: sql`(SELECT turn, code, target, '' AS type, '' AS value FROM ${table})`,
    merged,
    heldGroups: [],
    namesErased: groups.some(({ problem }) => problem === "erased"),
    rows,
    rejected,
    warnings: [
      ...warnings,
      ...(repeated > 0 ? [notice("merge.alreadyOne", { rows: repeated })] : []),
    ],
    storeRejected: async () =>
      rejected > 0 ? { key: await storeRejectedRows(bench, plan), columns: plan.names } : undefined,
  };
}
