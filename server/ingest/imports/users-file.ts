// A file of users, from its upload to the staged table.

import type { Workbench } from "#engine/layers/workbench";
import type { Catalog } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import { CorralError } from "#shared/errors";
import type { UserImport } from "#shared/imports";
import { notice } from "#shared/notices";
import { type OpenOptions, openTableFile, type TableFile } from "../formats/file";
import { type ColumnPlan, planColumns } from "./columns";
import type { Shapes } from "./dimensions";
import { warnOfFooter } from "./footer";
import { refuseDataAsHeader } from "./headings";
import { findLongForm } from "./long-form";
import { checkMatch } from "./match-refusals";
import { matchStaged } from "./match-staged";
import { pivotStaged } from "./pivot";
import { stageFile } from "./stage-file";
import type { LoadOptions } from "./staged";

export interface UsersFile {
  readonly file: TableFile;
  /** Unset for a long file, whose plan depends on all its rows. */
  readonly widePlan: ColumnPlan | undefined;
  stage(
    bench: Workbench,
  ): Promise<{ plan: ColumnPlan; rows: number; options: LoadOptions; shapes: Shapes | undefined }>;
}

/** Refuses whatever the first rows already show to be wrong. */
export async function openUsers(
  stores: Stores,
  catalog: Catalog,
  input: UserImport,
  { hasStoredIds, ...opening }: OpenOptions & Pick<ColumnPlan, "hasStoredIds"> = {},
): Promise<UsersFile> {
  checkMatch(catalog, input);
  const file = await openTableFile(stores, input, opening);
  const { head, lists } = file;
  if (input.rowIds && head.rowsBefore > 0 && input.headerRow === undefined)
    refuseDataAsHeader(head);
  const long = findLongForm(head, input);
  if (long?.dimensions.length && input.identifiers.length > 0) {
    throw new CorralError("import.dimensionsAndIdentifiers");
  }
  if (long?.dimensions.length && input.match?.create)
    throw new CorralError("match.createAndDimensions");
  const filePlan = long?.plan ?? planColumns(catalog, head.columns, { ...input, lists });
  const titles = head.titleRows > 0 ? [notice("import.titleRows", { rows: head.titleRows })] : [];

  async function stage(bench: Workbench): ReturnType<UsersFile["stage"]> {
    const reading = notice("import.readingFile");
    const count = await stageFile(bench, { ...filePlan, hasStoredIds }, file, (share) =>
      bench.progress(0.3 * share, reading),
    );
    const footer = await warnOfFooter(bench, count);
    const { match, country } = input;
    const matched = match && (await matchStaged(bench, filePlan, count, { ...match, country }));
    const readPlan = { ...filePlan, isMatched: !!matched };
    const { plan, rows, fileRows, shapes } = long
      ? await pivotStaged(
          bench,
          { ...long, plan: readPlan },
          count,
          input,
          lists.includes(head.columns[long.valueIndex] ?? ""),
        )
      : { plan: readPlan, rows: count, fileRows: undefined, shapes: undefined };
    return {
      plan: { ...plan, warnings: [...titles, ...footer, ...plan.warnings] },
      rows,
      shapes,
      options: { ...input, ...file.conventions, fileRows, matched },
    };
  }
  const widePlan = long ? undefined : { ...filePlan, warnings: [...titles, ...filePlan.warnings] };
  return { file, widePlan, stage };
}
