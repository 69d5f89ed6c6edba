// The formula tags that read a tag, and so may lose their meaning when it is edited.
import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import type { Transaction } from "#platform/db/types";
import { type StoredFormula, storedFormulaSchema } from "#shared/formulas";
import { foldValue } from "#shared/spelling";

export function formulaTagsOn({ whole }: Catalog, tag: CatalogTag): CatalogTag[] {
  return whole.tags.filter(({ inputIds }) => inputIds.includes(tag.id));
}

export async function readFormulasOn(
  db: Transaction,
  catalog: Catalog,
  tag: CatalogTag,
): Promise<{ reader: CatalogTag; formula: StoredFormula }[]> {
  const readers = formulaTagsOn(catalog, tag);
  const rows = await db.recipe.findMany({ where: { tagId: { in: readers.map(({ id }) => id) } } });
  return readers.flatMap((reader) => {
    const row = rows.find(({ tagId }) => tagId === reader.id);
    return row ? { reader, formula: storedFormulaSchema.parse(row.definition) } : [];
  });
}

/** Whether the formula has the value with this key in quotes. */
export function quotesValue({ expression }: StoredFormula, key: string): boolean {
  const texts = Array.from(expression.matchAll(/'((?:[^'\\]|\\.|'')*)'/g), ([, text = ""]) => text);
  return texts.some((text) => foldValue(text.replace(/['\\](.)/g, "$1")) === key);
}
