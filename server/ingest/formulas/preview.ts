// A refresh for a sample of the users, which is thrown away.

import { createAssignments } from "#engine/layers/assignments";
import { type Workbench, withWorkbench } from "#engine/layers/workbench";
import type { Actor } from "#kernel/actor/actor";
import { unattended } from "#kernel/jobs/context";
import type { Stores } from "#kernel/stores";
import { refuseGuardedTags, showValue } from "#library/personal/tags";
import { countInBins } from "#library/tags/histogram";
import { among, join, type Sql, sql } from "#platform/warehouse/sql";
import { FORMULA_LIMITS, type FormulaPreview, type FormulaTrial } from "#shared/formulas";
import type { TagKind } from "#shared/tags";
import { checkInputs, describeCompiled } from "./check";
import { compileFormula } from "./compile";
import { evaluate, findDoubts } from "./evaluate";
import { createCells, gatherInputs, givenValueOf } from "./gather";
import type { Input } from "./inputs";

const USERS_SHOWN = { withValue: 5, without: 2 };
const VALUES_SHOWN = 12;

/** Codes follow the tags of a large load, so neither the sample nor its order goes by them. */
const DRAW = sql`intHash32(code)`;

async function readUsers(
  bench: Workbench,
  cells: Sql,
  assignments: Sql,
  inputs: readonly Input[],
): Promise<FormulaPreview["users"]> {
  const texts = inputs.map((input) =>
    input.tag.multiple
      ? sql`nullIf(arrayStringConcat(${givenValueOf(input)}, ', '), '')`
      : sql`toString(${givenValueOf(input)})`,
  );
  // Of those without a value, the ones who have most of the inputs tell most about why.
  const rows = await bench.rows<{ code: number; inputs: (string | null)[]; value: string }>(sql`
    SELECT code, inputs, label AS value
    FROM (SELECT code, [${join(texts)}] AS inputs, uniqExact(position) AS held FROM ${cells} GROUP BY code) AS sampled
    LEFT JOIN (SELECT code, label FROM ${assignments}) AS assigned USING code
    ORDER BY value = '', held DESC, ${DRAW} LIMIT ${USERS_SHOWN.withValue} BY value = ''`);
  const shown = rows.slice(0, USERS_SHOWN.withValue + USERS_SHOWN.without);
  const codes = among(
    "UInt32",
    shown.map(({ code }) => code),
  );
  const known = await bench.stores.warehouse.rowsOfEveryShard<{ code: number; id: string }>(
    sql`SELECT code, id FROM dictionary WHERE code IN ${codes}`,
    bench.options,
  );
  const show = (cell: string | null): string | null =>
    cell ? showValue(bench.stores, undefined, cell) : null;
  return shown.map(({ code, inputs: own, value }) => ({
    id: known.find((user) => user.code === code)?.id ?? "",
    inputs: own.map(show),
    value: show(value),
  }));
}

async function readDistribution(
  bench: Workbench,
  assignments: Sql,
  kind: TagKind,
): Promise<Pick<FormulaPreview, "histogram" | "values">> {
  if (kind === "number" || kind === "date") {
    const counts = sql`SELECT number, count() AS total FROM ${assignments} GROUP BY number`;
    return {
      histogram: await countInBins(bench.stores, { kind }, counts, [], bench.signal),
      values: [],
    };
  }
  const rows = await bench.rows<{ value: string; count: number }>(sql`
    SELECT min(label) AS value, count() AS count FROM ${assignments}
    GROUP BY number, key ORDER BY count DESC, value LIMIT ${VALUES_SHOWN}`);
  const values = rows.map(({ value, count }) => ({
    value: showValue(bench.stores, undefined, value),
    count,
  }));
  return { histogram: null, values };
}

export async function previewFormula(
  stores: Stores,
  actor: Actor,
  { definition, key }: FormulaTrial,
  signal: AbortSignal | undefined,
): Promise<FormulaPreview> {
  const catalog = await stores.catalog.read();
  const options = { signal, seconds: FORMULA_LIMITS.previewSeconds };
  const compiled = await compileFormula(stores.warehouse, catalog, definition, new Date(), options);
  const { inputs, kind } = compiled;
  await checkInputs(
    stores.db,
    catalog,
    compiled,
    key === undefined ? undefined : catalog.requireTag(key),
  );
  await refuseGuardedTags(
    stores,
    catalog,
    inputs.map(({ tag }) => tag),
  );

  const everyone = catalog.workspace.everyone.users;
  const stride = Math.max(1, Math.ceil(everyone / FORMULA_LIMITS.previewSample));
  const users = { codes: { from: 0, to: 2 ** 32 }, test: sql`${DRAW} % ${stride} = 0` };
  return withWorkbench(unattended(stores, signal), catalog, "scratch", async (bench) => {
    const cells = await createCells(bench);
    const assignments = await createAssignments(bench);
    await gatherInputs(bench, cells, inputs, users);
    await evaluate(bench, cells, assignments, compiled, users);
    const mayListUsers = actor.scopes.includes("users:read");
    return {
      ...describeCompiled(compiled),
      everyone,
      sampled: await bench.countRows(sql`${cells} WHERE position = 0`),
      withValue: await bench.countRows(assignments),
      users: mayListUsers ? await readUsers(bench, cells, assignments, inputs) : [],
      ...(await readDistribution(bench, assignments, kind)),
      warnings: await findDoubts(bench, cells, compiled),
    };
  });
}
