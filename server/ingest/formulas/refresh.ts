import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import { newest, stateBehind } from "#library/audiences/state";
import { sql } from "#platform/warehouse/sql";
import { type StoredFormula, storedFormulaSchema } from "#shared/formulas";
import { notice } from "#shared/notices";
import { FORMULA_SOURCE } from "#shared/tags";
import { today } from "#shared/values";
import { RecipeTags } from "../recipes/tags";
import { compileFormula } from "./compile";
import { evaluate, findDoubts } from "./evaluate";
import { createCells, gatherInputs } from "./gather";

const CODES_PER_STATEMENT = 2 ** 20;

function stateOfInput(catalog: Catalog, tag: CatalogTag, now: Date): unknown {
  return tag.derived
    ? stateBehind(catalog, [{ version: 1, root: { type: "has", tag: tag.key } }], now)
    : [tag.id, newest(tag), tag.merges];
}

export const formulaTags = new RecipeTags<StoredFormula>({
  source: FORMULA_SOURCE,
  schema: storedFormulaSchema,

  async readState(_stores, catalog, { inputs, readsToday }, now) {
    const { everyoneStamp, timeZone } = catalog.workspace;
    const tags = inputs.flatMap(({ tag }) => catalog.findTag(tag) ?? []);
    const states = tags.map((tag) => stateOfInput(catalog, tag, now));
    return [states, everyoneStamp, readsToday && today(now, timeZone)];
  },

  async assign(bench, assignments, _tag, definition, now) {
    const { catalog, stores, options } = bench;
    const { codeEnd } = catalog.workspace;
    const compiled = await compileFormula(stores.warehouse, catalog, definition, now, options);
    const cells = await createCells(bench);
    for (const codes of stores.warehouse.buckets.chunks(codeEnd, CODES_PER_STATEMENT)) {
      bench.progress((0.7 * codes.from) / codeEnd, notice("formula.working"));
      const users = { codes, test: sql`1` };
      await gatherInputs(bench, cells, compiled.inputs, users);
      await evaluate(bench, cells, assignments, compiled, users);
    }
    return {
      warnings: await findDoubts(bench, cells, compiled),
      inputs: compiled.inputs.map(({ tag }) => tag),
    };
  },
});
