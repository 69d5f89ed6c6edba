import { resolveRules } from "#engine/rules/resolve";
import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import { commitJobs } from "#kernel/jobs/enqueue";
import type { Stores } from "#kernel/stores";
import type { Schedule, Timing } from "#shared/snapshots";
import { requestRun } from "./runs";
import { describeSchedule, setTiming } from "./schedule-record";
import { runnableAudience } from "./tasks";

export async function readAudienceSchedule(stores: Stores, audience: string): Promise<Schedule> {
  const catalog = await stores.catalog.read();
  const row = await stores.db.schedule.findUnique({
    where: { audienceId: catalog.requireAudience(audience).id },
  });
  return describeSchedule(stores.db, row, catalog.workspace.timeZone);
}

export async function scheduleAudience(
  stores: Stores,
  actor: Actor,
  { audience, ...timing }: Timing & { audience: string },
): Promise<Schedule> {
  const catalog = await stores.catalog.read();
  const { id, name } = catalog.requireAudience(audience);
  await stores.db.$transaction(async (transaction) => {
    const { timeZone } = catalog.workspace;
    const before = await setTiming(transaction, { audienceId: id }, timing, timeZone);
    await recordAudit(transaction, actor, {
      action: "audience.schedule",
      subjectId: id,
      before,
      after: { name, ...timing },
    });
  });
  return readAudienceSchedule(stores, id);
}

export async function refreshAudience(
  stores: Stores,
  actor: Actor,
  request: { audience: string; name?: string },
): Promise<{ jobId: string }> {
  const catalog = await stores.catalog.read();
  const audience = catalog.requireAudience(request.audience);
  resolveRules(catalog, [audience.rule.root]);
  return commitJobs(stores, (transaction) =>
    requestRun(transaction, actor, catalog, runnableAudience(audience), request.name),
  );
}
