import { withRun } from "#engine/layers/run";
import { catchUpFormulas } from "#ingest/formulas/catch-up";
import { defineJob } from "#kernel/jobs/define";
import { stampOfAudience } from "#library/audiences/state";
import { noteSuccess, runInputSchema } from "./schedule-record";
import { takeSnapshot } from "./take";

/** One run of an audience. */
export const takeSnapshotJob = defineJob({
  kind: "take-snapshot",
  lane: "refresh",
  scope: "audiences:write",
  input: runInputSchema,
  async run(context, { id, cause, name }) {
    if (cause === "request") await catchUpFormulas(context, [id]);
    return withRun(context, async (run) => {
      const audience = (await context.stores.catalog.read()).requireAudience(id);
      const pinned = run.catalog.requireAudience(audience.id);
      const stamp = stampOfAudience(run.catalog, pinned);
      const { members, entered, exited, keep } = await takeSnapshot(run, {
        audience: pinned,
        cause,
        name,
        series: id,
      });
      return context.finish(async (transaction) => {
        await noteSuccess(transaction, { audienceId: id }, stamp);
        await keep(transaction);
        return { snapshotId: members.allocation, members: members.users, entered, exited };
      });
    });
  },
});
