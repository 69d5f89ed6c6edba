// What a matched load cannot do without guessing.

import type { Workbench } from "#engine/layers/workbench";
import type { Catalog } from "#kernel/catalog/catalog";
import { CorralError } from "#shared/errors";
import type { UserImport } from "#shared/imports";
import { foldHeading } from "#shared/text";
import { stakesOn } from "../withdrawals/stakes";
import { denies } from "../withdrawals/values";
import type { ColumnPlan } from "./columns";
import type { MatchReport } from "./match-report";

type Choices = Pick<UserImport, "id" | "match"> &
  Partial<Pick<UserImport, "identifiers" | "replace">>;

/** For whatever is wrong before a row is read. */
export function checkMatch(
  catalog: Catalog,
  { id, match, identifiers = [], replace }: Choices,
): void {
  if (!match) return;
  catalog.requireIdentifierType(match.type);
  if (id === undefined) throw new CorralError("match.needsColumn");
  if (identifiers.some(({ column }) => foldHeading(column) === foldHeading(id)))
    throw new CorralError("match.columnIsIdentifier", { column: id });
  if (match.create && replace) throw new CorralError("match.createAndReplace");
}

/** A replacement clears everyone who has no row, and so also a user whose row was not recognised. */
export function refuseDoubtfulReplacement(
  { catalog }: Pick<Workbench, "catalog">,
  tags: readonly Pick<ColumnPlan["tags"][number], "name">[],
  { figures, spoiltLine, unknownRows }: MatchReport,
): void {
  const { matched, unmatched, ambiguous } = figures;
  if (matched === 0) throw new CorralError("match.nothingToReplaceWith", { unmatched, ambiguous });
  if (spoiltLine) throw new CorralError("import.unknownRejected", { row: spoiltLine });
  const objection = tags.find(({ name }) =>
    stakesOn(catalog, name).some((stake) => !denies(stake, [])),
  );
  if (objection && unknownRows > 0)
    throw new CorralError("match.replacesObjections", { rows: unknownRows, tag: objection.name });
}
