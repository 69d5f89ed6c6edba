import { isDeepStrictEqual } from "node:util";
import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import { Overtaken, retryIfOvertaken } from "#kernel/jobs/overtaken";
import type { Stores } from "#kernel/stores";
import { graphOfCatalog } from "#library/lineage/load";
import { changeTags, requireConfirmation } from "#library/tags/change";
import { reshapeTag } from "#library/tags/reshape";
import { toJson } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import { CorralError } from "#shared/errors";
import {
  type FormulaDefinition,
  type FormulaEdit,
  type NewFormula,
  type StoredFormula,
  storedFormulaSchema,
} from "#shared/formulas";
import { checkInputs, describeCompiled } from "./check";
import { compileFormula } from "./compile";
import { formulaTags } from "./refresh";

interface Checked {
  readonly definition: StoredFormula;
  readonly inputIds: number[];
}

function shapeOf(tag: CatalogTag | undefined): unknown {
  return [tag?.id, tag?.kind, tag?.multiple, tag?.dimensions];
}

/** The engine is asked ahead of the transaction, which starts again if an input has changed shape meanwhile. */
function saveFormula<Result>(
  stores: Stores,
  actor: Actor,
  given: FormulaDefinition,
  ownKey: string | undefined,
  save: (transaction: Transaction, catalog: Catalog, checked: Checked) => Promise<Result>,
): Promise<Result> {
  return retryIfOvertaken(stores, async () => {
    const earlier = await stores.catalog.read();
    const compiled = await compileFormula(stores.warehouse, earlier, given, new Date(), {});
    const tags = compiled.inputs.map(({ tag }) => tag);
    return changeTags(stores, actor, async (transaction, catalog) => {
      const current = tags.map(({ key }) => catalog.requireTag(key));
      if (!isDeepStrictEqual(current.map(shapeOf), tags.map(shapeOf))) throw new Overtaken();
      const own = ownKey === undefined ? undefined : catalog.requireTag(ownKey);
      if (own) await formulaTags.require(transaction, own);
      await checkInputs(transaction, catalog, compiled, own);
      return save(transaction, catalog, {
        definition: { expression: given.expression, ...describeCompiled(compiled) },
        inputIds: [...new Set(tags.map(({ id }) => id))],
      });
    });
  }).finally(() => stores.jobs.wake());
}

export function createFormula(
  stores: Stores,
  actor: Actor,
  { definition: given, ...naming }: NewFormula,
): Promise<{ jobId: string }> {
  return saveFormula(stores, actor, given, undefined, (transaction, catalog, checked) => {
    const { definition, inputIds } = checked;
    const shape = { kind: definition.kind, inputIds, origin: "Formula" };
    return formulaTags.insert(transaction, actor, catalog, naming, shape, definition);
  });
}

/** The old values serve until the new ones are ready, unless they are of another kind. */
export function editFormula(stores: Stores, actor: Actor, edit: FormulaEdit): Promise<void> {
  return saveFormula(
    stores,
    actor,
    edit.definition,
    edit.key,
    async (transaction, catalog, checked) => {
      const { definition, inputIds } = checked;
      const tag = catalog.requireTag(edit.key);
      const before = storedFormulaSchema.parse(
        (await formulaTags.require(transaction, tag)).definition,
      );
      const { expectedExpression = before.expression } = edit;
      if (expectedExpression !== before.expression) throw new CorralError("edit.outdated");
      if (isDeepStrictEqual(definition, before)) return;

      if (definition.kind !== tag.kind) {
        await reshapeTag(transaction, catalog, tag, { kind: definition.kind, dimensions: [] });
      }
      requireConfirmation(catalog, graphOfCatalog(catalog.whole).dependantsOf(tag), edit.confirm);
      await transaction.tag.update({ where: { id: tag.id }, data: { inputIds } });
      await transaction.recipe.update({
        where: { tagId: tag.id },
        data: { definition: toJson(definition) },
      });
      await formulaTags.enqueue(transaction, actor, tag);
      await recordAudit(transaction, actor, {
        action: "tag.redefine",
        subjectId: tag.key,
        before: { name: tag.name, definition: before },
        after: { name: tag.name, definition },
      });
    },
  );
}
