// A load that is held or refused must not hold up the withdrawals of consent that it carries.

import { createAssignments, writeAssignments } from "#engine/layers/assignments";
import type { Publication } from "#engine/layers/outcome";
import { type Workbench, withWorkbench } from "#engine/layers/workbench";
import { recordAudit } from "#kernel/audit/record";
import { unattended, withoutProgress } from "#kernel/jobs/context";
import { log } from "#platform/runtime/log";
import { isCorralError } from "#shared/errors";
import { NothingWithdrawn } from "../publishing/amender";
import { publishLayer } from "../publishing/publish";
import { consentColumns, gatherOffers } from "./offers";
import type { Staged } from "./staged";

/** After these failures the rows were read as they were meant. After any other they may not have been. */
const STOPPED_BY_DATA = [
  "quality.blocked",
  "import.allRejected",
  "import.unknownRejected",
  "match.nothingToReplaceWith",
  "match.replacesObjections",
  "source.severalValues",
];

/** Publishes the withdrawals among the staged rows and nothing else, without ending the job. */
export async function publishWithdrawals(
  bench: Workbench,
  staged: Staged,
  source: Publication["source"],
): Promise<void> {
  const { stores, actor, jobId } = bench;
  const offers = await gatherOffers(bench, staged);
  if (!offers) return;
  const tags = consentColumns(bench, staged).flatMap(({ field, existing }) =>
    existing ? { ...existing, name: existing.key, field } : [],
  );
  // Its transaction must not end the job, which is about to fail.
  const aside = { ...withoutProgress(bench), finish: unattended(stores).finish };
  await withWorkbench(aside, bench.catalog, "segment", async (own) => {
    await createAssignments(own);
    const newLayer = { ...(await writeAssignments(own, tags)), reservations: { offers } };
    await publishLayer(
      own,
      { newLayer, source, replace: false, quality: "skip", onlyWithdraws: true },
      (transaction, { warnings: [withdrawn] }) =>
        recordAudit(transaction, actor, {
          action: "import.withdraw",
          subjectType: source.id ? "source" : "job",
          subjectId: source.id ?? jobId ?? "",
          after: { source, users: withdrawn?.params.users },
        }),
    ).catch((error: unknown) => {
      if (!(error instanceof NothingWithdrawn)) throw error;
    });
  });
}

/** Runs `load`. If its data stops it, runs `withdraw` before passing the failure on. */
export async function withdrawingIfStopped<Result>(
  load: () => Promise<Result>,
  withdraw: () => Promise<void>,
): Promise<Result> {
  try {
    return await load();
  } catch (error) {
    if (isCorralError(error) && STOPPED_BY_DATA.includes(error.code)) {
      await withdraw().catch((cause: unknown) =>
        log.warn(
          isCorralError(cause) ? { failure: cause.code } : { err: cause },
          "The withdrawals in a stopped load were not published",
        ),
      );
    }
    throw error;
  }
}
