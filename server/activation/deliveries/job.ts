import { type Run, withRun } from "#engine/layers/run";
import { catchUpFormulas } from "#ingest/formulas/catch-up";
import { finishByChangingCatalog } from "#kernel/catalog/change";
import type { JobContext } from "#kernel/jobs/context";
import { defineJob } from "#kernel/jobs/define";
import { Overtaken } from "#kernel/jobs/overtaken";
import { CorralError, isRefusal } from "#shared/errors";
import { notice } from "#shared/notices";
import { formatSchema } from "#shared/packages";
import { type RunInput, runInputSchema } from "../snapshots/schedule-record";
import { buildDelivery, type Commit, type Cut, cutDelivery, type RunResult } from "./run-steps";
import { type DeliveryToRun, FOR_RUN, findCompanions, isUpToDate } from "./together";

/** What stops one delivery of a priority group stops them all. The error says which, if the actor may know. */
async function forCompanion<Result>(
  context: JobContext,
  { name, audienceId }: DeliveryToRun,
  work: () => Promise<Result>,
): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (!isRefusal(error)) throw error;
    const isInView = (await context.stores.catalog.read()).findAudience(audienceId);
    if (isInView && error.code === "delivery.held") throw error;
    throw new CorralError(
      "priority.heldUp",
      isInView ? { name, reason: error.message } : { name: "…", reason: "…" },
    );
  }
}

/** The result of the run that a companion's job made for it while this job was waiting. */
async function findMadeMeanwhile(
  run: Run,
  delivery: DeliveryToRun,
): Promise<RunResult | undefined> {
  const { db } = run.stores;
  const { snapshot } = delivery;
  const job = await db.job.findUnique({
    where: { id: run.jobId ?? "" },
    select: { createdAt: true },
  });
  if (
    !job ||
    !snapshot ||
    snapshot.createdAt <= job.createdAt ||
    !(await isUpToDate(run, delivery))
  )
    return undefined;
  const packages = await db.package.findMany({
    where: { snapshotId: snapshot.allocationId, outputId: { not: null } },
    select: { id: true },
  });
  return {
    snapshotId: snapshot.allocationId,
    members: Number(snapshot.allocation.users),
    entered: Number(snapshot.entered),
    exited: Number(snapshot.exited),
    packageIds: packages.map(({ id }) => id),
    warnings: [],
  };
}

/**
 * The snapshot, the split and every package commit together, so no two platforms ever see different runs. So do
 * those of the other deliveries of its priority group.
 */
async function runDelivery(context: JobContext, run: Run, input: RunInput): Promise<RunResult> {
  const own = await run.stores.db.delivery.findUnique({
    where: { id: input.id },
    include: FOR_RUN,
  });
  if (!own) throw new CorralError("delivery.notFound");
  const companions = await findCompanions(run, own);
  const made =
    companions.length > 0 && input.name === undefined && (await findMadeMeanwhile(run, own));
  if (made) return made;

  const ownCut = await cutDelivery(run, own, input);
  const cuts: Cut[] = [];
  for (const other of companions) {
    await forCompanion(context, other, async () => {
      if (!(await isUpToDate(run, other)))
        cuts.push(await cutDelivery(run, other, { cause: input.cause }));
    });
  }
  const step = 0.9 / (cuts.length + 1);
  const shareOf = (turn: number): [number, number] => [0.1 + turn * step, 0.1 + (turn + 1) * step];
  const commitOwn = await buildDelivery(run, ownCut, shareOf(0));
  const commits: Commit[] = [];
  for (const [turn, cut] of cuts.entries())
    commits.push(
      await forCompanion(context, cut.delivery, () => buildDelivery(run, cut, shareOf(turn + 1))),
    );

  return finishByChangingCatalog(context, async (transaction) => {
    await run.requireNoNewErasure(transaction);
    const unchanged = companions.map(({ id, snapshotId }) => ({ id, snapshotId }));
    if ((await transaction.delivery.count({ where: { OR: unchanged } })) < unchanged.length)
      throw new Overtaken();
    const result = await commitOwn(transaction, context.jobId);
    for (const commit of commits) await commit(transaction, context.jobId);
    if (commits.length > 0)
      result.warnings.push(notice("priority.ranTogether", { count: commits.length }));
    return result;
  });
}

/** The scheduler has waited for the formula tags of a delivery that it starts, but not for its companions'. */
async function catchUp(context: JobContext, { id, cause }: RunInput): Promise<void> {
  const { stores } = context;
  const own = await stores.db.delivery.findUnique({ where: { id }, include: { outputs: true } });
  if (!own) return;
  const { whole: catalog } = await stores.catalog.read();
  const companions = await findCompanions({ stores, catalog }, own);
  const deliveries = cause === "request" ? [own, ...companions] : companions;
  const outputs = deliveries.flatMap((delivery) => delivery.outputs);
  await catchUpFormulas(
    context,
    deliveries.map(({ audienceId }) => audienceId),
    outputs.flatMap(({ format }) => formatSchema.parse(format).columns),
  );
}

export const runDeliveryJob = defineJob({
  kind: "run-delivery",
  lane: "refresh",
  scope: "packages:write",
  input: runInputSchema,
  async run(context, input) {
    await catchUp(context, input);
    return withRun(context, (run) => runDelivery(context, run, input));
  },
});
