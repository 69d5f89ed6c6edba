// What becomes of each column of a lookup table's file.
import { toStorableText } from "#platform/db/json";
import { CorralError } from "#shared/errors";
import { LOOKUP_LIMITS, type LookupImport } from "#shared/lookups";
import { notice } from "#shared/notices";
import { foldHeading } from "#shared/text";
import { type Column, describeColumn } from "../events/import/plan";
import type { TableFile } from "../formats/file";
import { type ColumnPlan, findColumn } from "../imports/columns";

const LONGEST_NAME = 200;

export interface LookupPlan extends ColumnPlan {
  readonly key: Column;
  /** The others that are kept, in the file's order. */
  readonly columns: readonly Column[];
}

export function planLookup({ head, lists }: TableFile, input: LookupImport): LookupPlan {
  const names = head.columns;
  const foldedName = (name: string): string => foldHeading(names[findColumn(names, name)] ?? "");
  const skipped = new Set(input.skip.map(foldedName));
  for (const name of [...input.kinds.map(({ column }) => column), ...input.multi]) foldedName(name);
  const all = names.map((name, index) =>
    describeColumn({ index, name: name.normalize("NFC") }, names, { ...input, lists }),
  );
  const key = all[findColumn(names, input.key)] as Column;
  const kept = all.filter(({ name }) => name !== "" && !skipped.has(foldHeading(name)));
  if (!kept.includes(key) || key.separator !== undefined)
    throw new CorralError("lookup.badKeyColumn", { column: key.name });
  if (kept.length > LOOKUP_LIMITS.columns)
    throw new CorralError("lookup.tooLarge", { what: "columns", limit: LOOKUP_LIMITS.columns });

  const seen = new Set<string>();
  for (const { name } of kept) {
    if (seen.has(foldHeading(name)))
      throw new CorralError("import.duplicateColumn", { column: name });
    seen.add(foldHeading(name));
    if (name.length > LONGEST_NAME || toStorableText(name) !== name)
      throw new CorralError("import.badHeading", {
        column: name.slice(0, 60),
        limit: LONGEST_NAME,
      });
  }
  return {
    names,
    idIndex: key.index,
    namesNoUsers: true,
    tags: [],
    identifiers: [],
    warnings: all.flatMap(({ name, index }) =>
      name === "" ? notice("import.unnamedColumn", { position: index + 1 }) : [],
    ),
    key,
    columns: kept.filter((column) => column !== key),
  };
}
