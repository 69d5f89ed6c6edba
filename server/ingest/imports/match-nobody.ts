// A file of which no row has a user publishes nothing, so the import before it can still be rolled back.

import type { Workbench } from "#engine/layers/workbench";
import type { JobContext } from "#kernel/jobs/context";
import { tidyLooseFiles } from "#kernel/uploads/loose";
import { discardUploads } from "#kernel/uploads/retention";
import type { MatchFigures } from "#shared/matching";
import type { MatchReport } from "./match-report";
import { consentColumns } from "./offers";
import type { Staged } from "./staged";

type Nothing = MatchFigures & Record<"rows" | "users" | "newUsers" | "rejected", number>;

/** An ambiguous row may still withdraw consent, and a replacement is refused further on. */
export function changesNobody(bench: Workbench, staged: Staged): boolean {
  const { matched, replace } = staged.options;
  if (!matched || replace || staged.rows === 0) return false;
  const { figures } = matched.report;
  const mayWithdraw = figures.ambiguous > 0 && consentColumns(bench, staged).length > 0;
  return figures.matched + figures.created === 0 && !mayWithdraw;
}

export function finishUnmatched<Rest extends object>(
  context: JobContext,
  report: MatchReport,
  uploadId: string,
  rest: Rest,
): Promise<Nothing & Rest> {
  const { rows, figures, erasedRows } = report;
  return report
    .keeping((keep) =>
      context.finish(async (transaction) => {
        await keep(transaction);
        // The file still has the rows of the erased.
        if (erasedRows > 0) await discardUploads(transaction, { id: uploadId });
        return { rows, users: 0, newUsers: 0, rejected: 0, ...figures, ...rest };
      }),
    )
    .finally(() => tidyLooseFiles(context.stores));
}
