// What can be told of a formula only from the workspace that it is to be saved in.

import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import { refuseCycle } from "#kernel/catalog/feedback";
import type { Transaction } from "#platform/db/types";
import { behaviourDefinitionSchema } from "#shared/behaviours";
import { CorralError } from "#shared/errors";
import type { StoredFormula } from "#shared/formulas";
import { foldValue } from "#shared/spelling";
import type { Compiled } from "./compile";
import type { Input } from "./inputs";

export function describeCompiled({
  kind,
  inputs,
  readsToday,
}: Compiled): Omit<StoredFormula, "expression"> {
  return {
    kind,
    inputs: inputs.map(({ tag, dimensions }) => ({ tag: tag.key, dimensions: [...dimensions] })),
    readsToday,
  };
}

/** A count in a window that the tag does not have would be 0 for everyone. */
async function refuseUnknownWindow(db: Transaction, { tag, dimensions }: Input): Promise<void> {
  const row =
    dimensions.length > 0 && (await db.behaviour.findUnique({ where: { tagId: tag.id } }));
  const windows = row ? behaviourDefinitionSchema.parse(row.definition).windows : [];
  const word = dimensions.at(-1) ?? "";
  if (windows.length > 1 && !windows.includes(foldValue(word))) {
    throw new CorralError("formula.unknownWindow", {
      tag: tag.key,
      word,
      windows: windows.join(", "),
    });
  }
}

/** `own` is the tag whose formula is being replaced. It may keep an input that is no longer active, but not add one. */
export async function checkInputs(
  db: Transaction,
  catalog: Catalog,
  { inputs }: Compiled,
  own: CatalogTag | undefined,
): Promise<void> {
  const tags = inputs.map(({ tag }) => catalog.requireTag(tag.key));
  if (own) refuseCycle(catalog, own.id, tags);
  for (const { id, key, state, isUnbuilt } of tags) {
    if (isUnbuilt) throw new CorralError("rule.unbuiltTag", { tag: key, node: "query" });
    if (state !== "active" && !own?.inputIds.includes(id)) {
      throw new CorralError("tag.notActive", { tag: key, state });
    }
  }
  for (const input of inputs) await refuseUnknownWindow(db, input);
}
