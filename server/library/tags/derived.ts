// A derived tag stores only its rules. They are evaluated whenever it is used, so it is never stale.

import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { checkRule, refuseInactiveTags } from "#engine/rules/check";
import { ruleInputSchema } from "#engine/rules/parse";
import { resolveRules } from "#engine/rules/resolve";
import { type Actor, requireScope } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import { nameDependants } from "#kernel/catalog/dependants";
import { loadCatalog } from "#kernel/catalog/load";
import { rulesOf } from "#kernel/catalog/uses";
import type { Stores } from "#kernel/stores";
import type { Prisma } from "#platform/db/generated/client";
import { toJson, toStorableText } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import { CorralError, isCorralError } from "#shared/errors";
import type { RuleNode } from "#shared/rule";
import { foldValue } from "#shared/spelling";
import { confirmSchema, printableSchema, tagEditSchema } from "#shared/tag-edits";
import { TAG_LIMITS, type TagDefinition, type TagKind, tagDefinitionSchema } from "#shared/tags";
import { foldName } from "#shared/text";
import { foldTest, passesTest, textTestsOf } from "#shared/text-tests";
import { graphOfCatalog } from "../lineage/load";
import { changeTags, dependantsNaming, requireConfirmation } from "./change";
import { refuseUndefinedValues } from "./defined-values";
import { tidyCategory } from "./edit";
import { quotesValue, readFormulasOn } from "./formulas-on";
import { refuseIfRulesLose } from "./history";

function asksFor(node: RuleNode, key: string): boolean {
  if (node.type === "text")
    return textTestsOf(node).every((test) => passesTest(key, foldTest(test)));
  return node.type === "tag" && node.in.some((each) => foldValue(String(each)) === key);
}

const definitionInputSchema = z.strictObject({
  type: z.literal("rules").default("rules"),
  match: tagDefinitionSchema.shape.match.default("first"),
  values: z
    .array(z.strictObject({ value: printableSchema(200), rule: ruleInputSchema }))
    .min(1)
    .max(TAG_LIMITS.derivedValues),
});

export const newTagSchema = tagEditSchema
  .pick({ name: true, description: true, category: true, state: true, restricted: true })
  .extend({ key: printableSchema(200), definition: definitionInputSchema });

export const redefinitionSchema = z.strictObject({
  key: z.string(),
  definition: definitionInputSchema,
  expectedDefinition: definitionInputSchema
    .optional()
    .describe("Answer 409 unless this is still its definition"),
  confirm: confirmSchema,
});

function checkDefinition(
  catalog: Catalog,
  definition: TagDefinition,
  existing?: CatalogTag,
): TagDefinition {
  const seen = new Set<string>();
  const values = definition.values.map(({ value, rule }) => {
    if (seen.has(foldValue(value))) throw new CorralError("tag.repeatedValue", { value });
    seen.add(foldValue(value));
    try {
      const checked = checkRule(catalog, rule, { savingTagId: existing?.id });
      refuseInactiveTags(catalog, checked, existing ? rulesOf(existing) : []);
      refuseUndefinedValues(catalog, checked);
      return { value, rule: checked };
    } catch (cause) {
      if (!isCorralError(cause)) throw cause;
      throw new CorralError("tag.badRule", { value, reason: cause.message }, { cause });
    }
  });
  // Each is within the limits, and so must they be together.
  resolveRules(
    catalog,
    values.map(({ rule }) => rule.root),
  );
  return { ...definition, values };
}

export function columnsOfDerived(definition: TagDefinition): {
  kind: TagKind;
  definition: ReturnType<typeof toJson>;
  multiple: boolean;
  valueCount: number;
  loadedAt: Date;
} {
  return {
    kind: "choice",
    definition: toJson(definition),
    multiple: definition.match === "all",
    valueCount: definition.values.length,
    loadedAt: new Date(),
  };
}

/** Adds a tag that is defined and not loaded. `defined` is its definition, for the audit log. */
export async function insertDefinedTag(
  transaction: Transaction,
  actor: Actor,
  catalog: Catalog,
  { key, restricted = false, ...draft }: Omit<z.infer<typeof newTagSchema>, "definition">,
  columns: Omit<Prisma.TagUncheckedCreateInput, "key" | "foldedKey" | "name">,
  defined: object,
): Promise<Prisma.TagModel> {
  if (restricted) requireScope(actor, "tags:restricted");
  if (catalog.whole.findTag(key)) throw new CorralError("tag.keyTaken", { tag: key });
  const described = {
    name: toStorableText(draft.name ?? key),
    description: toStorableText(draft.description ?? ""),
    category: tidyCategory(draft.category ?? ""),
    state: draft.state,
  };
  await recordAudit(transaction, actor, {
    action: "tag.create",
    subjectId: key,
    after: { ...described, restricted, ...defined },
  });
  return transaction.tag.create({
    data: {
      ...described,
      ...columns,
      key,
      foldedKey: foldName(key),
      ownerId: actor.accountId,
      restrictedAt: restricted ? new Date() : null,
    },
  });
}

export function createDerivedTag(
  stores: Stores,
  actor: Actor,
  { state = "active", ...draft }: z.infer<typeof newTagSchema>,
): Promise<void> {
  return changeTags(stores, actor, async (transaction, catalog) => {
    const definition = checkDefinition(catalog, draft.definition);
    const source = { type: "rules", name: "Rules" };
    const columns = { ...columnsOfDerived(definition), source };
    await insertDefinedTag(transaction, actor, catalog, { ...draft, state }, columns, {
      definition,
    });
  });
}

export function redefineTag(
  stores: Stores,
  actor: Actor,
  edit: z.infer<typeof redefinitionSchema>,
): Promise<void> {
  return changeTags(stores, actor, async (transaction, catalog) => {
    const tag = catalog.requireTag(edit.key);
    if (!tag.definition) throw new CorralError("tag.notDerived", { tag: tag.key });
    const { expectedDefinition = tag.definition } = edit;
    if (!isDeepStrictEqual(toJson(expectedDefinition), tag.definition))
      throw new CorralError("edit.outdated");
    const definition = checkDefinition(catalog, edit.definition, tag);
    if (isDeepStrictEqual(toJson(definition), tag.definition)) return;

    // A condition on a value that has gone would match nobody, and excluding it would exclude nobody.
    const kept = new Set(definition.values.map(({ value }) => foldValue(value)));
    const formulas = await readFormulasOn(transaction, catalog, tag);
    for (const { value } of tag.definition.values) {
      const key = foldValue(value);
      if (kept.has(key)) continue;
      const users = [
        ...dependantsNaming(catalog, tag, (node) => asksFor(node, key)),
        ...formulas.flatMap(({ reader, formula }) => (quotesValue(formula, key) ? reader : [])),
      ];
      if (users.length > 0) {
        throw new CorralError("tag.valueInUse", { value, ...nameDependants(catalog, users) });
      }
    }
    requireConfirmation(catalog, graphOfCatalog(catalog.whole).dependantsOf(tag), edit.confirm);

    await transaction.tag.update({ where: { id: tag.id }, data: columnsOfDerived(definition) });
    // The new rules may read something that has no history.
    refuseIfRulesLose(catalog, await loadCatalog(transaction, catalog), tag);
    await recordAudit(transaction, actor, {
      action: "tag.redefine",
      subjectId: tag.key,
      before: { name: tag.name, definition: tag.definition },
      after: { name: tag.name, definition },
    });
  });
}
