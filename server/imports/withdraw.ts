// A load that is held or refused must not hold up the withdrawals of consent that it carries.
import { recordAudit } from "../audit/record";
import type { JobContext } from "../jobs/define";
import { log } from "../log";
import { createAssignments, writeAssignments } from "../segments/assignments";
import { NothingWithdrawn, type Publication, publishSegment } from "../segments/publish";
import { Workbench } from "../segments/workbench";
import { isCorralError } from "../shared/errors";
import { withDraftVersion } from "../versions/draft";
import { consentColumns, gatherOffers } from "./offers";
import type { Staged } from "./staged";

/** After these the rows were read as they were meant. After any other failure they may not have been. */
const STOPPED_BY_DATA = [
  "quality.blocked",
  "import.allRejected",
  "import.unknownRejected",
  "source.severalValues",
];

/** Publishes the withdrawals among the staged rows and nothing else, without ending the job. */
export async function publishWithdrawals(
  context: JobContext,
  bench: Workbench,
  staged: Staged,
  source: Publication["source"],
): Promise<void> {
  const { stores, signal, actor, jobId } = context;
  const offers = await gatherOffers(bench, staged);
  if (!offers) return;
  const tags = consentColumns(bench, staged).flatMap(({ field, existing }) =>
    existing ? { ...existing, name: existing.key, field } : [],
  );
  await withDraftVersion(stores, "segment", async (version) => {
    const own = new Workbench(stores, bench.catalog, version, signal, () => {});
    await createAssignments(own);
    const segment = { ...(await writeAssignments(own, tags)), reservations: { offers } };
    await publishSegment(
      { ...context, finish: (work) => stores.db.$transaction(work) },
      { segment, source, replace: false, quality: "skip", onlyWithdraws: true },
      (transaction, _published, [withdrawn]) =>
        recordAudit(transaction, actor, {
          action: "import.withdraw",
          subjectType: source.id ? "source" : "job",
          subjectId: source.id ?? jobId,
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
