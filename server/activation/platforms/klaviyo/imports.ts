// Makes the profiles that are missing. The import names no list: Klaviyo would then add the members later,
// perhaps after Corral had removed them again.

import { setTimeout as sleep } from "node:timers/promises";
import { countBy } from "es-toolkit";
import { z } from "zod";
import type { Access, Row } from "../kit/define";
import { Throttled, Unavailable } from "../kit/failures";
import { ask, dataOf, describeFault, faultSchema, faultsUnder, readAll } from "./client";
import { identifiersOf, lookUp, profilesOf } from "./profiles";
import type { Progress } from "./progress";
import type { Settings } from "./settings";

const JOBS = "/profile-bulk-import-jobs";

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 5000;
/** A job that takes longer is left running, and the batch comes back to it. */
const LONGEST_WAIT_MS = 2 * 60_000;
const COME_BACK_MS = 30_000;

type Job = NonNullable<Progress["importJob"]>;

const jobSchema = z.object({
  id: z.string(),
  attributes: z.object({ status: z.string(), failed_count: z.number().nullish() }),
});

const importErrorSchema = z.object({
  attributes: faultSchema.extend({ original_payload: z.unknown().optional() }),
});

export function faultOf({ faults }: Progress, row: Row): string | undefined {
  return faults.get(keyOf(row));
}

function keyOf(row: Row): string {
  return identifiersOf(row)
    .map(({ value }) => value)
    .join(" ");
}

/** An import joins profiles that share a phone, so one that is another's is left out. */
function toProfiles({ profiles }: Progress, rows: readonly Row[]): object[] {
  const uses = countBy(rows.flatMap(identifiersOf), ({ value }) => value);
  return rows.map((row) => {
    const attributes = identifiersOf(row)
      .filter(({ value }, index) => index === 0 || (uses[value] === 1 && !profiles.get(value)))
      .map(({ attribute, value }) => [attribute, value]);
    return { type: "profile", attributes: Object.fromEntries(attributes) };
  });
}

/** One bad address fails the whole request, so that is sent again without those that it named. */
async function startJob(
  access: Access<Settings>,
  progress: Progress,
  missing: readonly Row[],
): Promise<Job | undefined> {
  for (;;) {
    const rows = missing.filter((row) => !faultOf(progress, row));
    if (rows.length === 0) return undefined;
    const attributes = { profiles: { data: toProfiles(progress, rows) } };
    const data = { type: "profile-bulk-import-job", attributes };
    const reply = await ask(access, { method: "POST", path: JOBS, data });
    const faults = faultsUnder(reply, "/data/attributes/profiles/data");
    for (const [index, row] of rows.entries()) {
      const fault = faults.get(index);
      if (fault) progress.faults.set(keyOf(row), fault);
    }
    if (!rows.some((row) => faultOf(progress, row)))
      return { id: dataOf(reply, jobSchema).id, state: "running", hasFailures: false };
  }
}

async function waitForJob(access: Access<Settings>, progress: Progress, job: Job): Promise<void> {
  const path = `${JOBS}/${encodeURIComponent(job.id)}`;
  const until = Date.now() + LONGEST_WAIT_MS;
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    const { status, failed_count } = dataOf(await ask(access, { path }), jobSchema).attributes;
    if (status === "complete") {
      job.hasFailures = Boolean(failed_count);
      return;
    }
    if (status === "cancelled") {
      progress.importJob = undefined;
      throw new Unavailable("The import of profiles was cancelled");
    }
    if (Date.now() >= until)
      throw new Throttled("Klaviyo is still importing profiles", COME_BACK_MS);
    await sleep(pause, undefined, { signal: access.signal });
  }
}

/** An error gives no index, only what was sent, in a shape that Klaviyo does not document. */
async function readErrors(
  access: Access<Settings>,
  progress: Progress,
  job: Job,
  rows: readonly Row[],
): Promise<void> {
  const path = `${JOBS}/${encodeURIComponent(job.id)}/import-errors`;
  const errors = await readAll(access, { path, query: { "page[size]": "100" } }, importErrorSchema);
  for (const { attributes: error } of errors) {
    const payload = JSON.stringify(error.original_payload ?? null);
    const isNamed = (row: Row): boolean =>
      identifiersOf(row)
        .slice(0, 1)
        .some(({ value }) => payload.includes(JSON.stringify(value)));
    for (const row of rows.filter(isNamed)) progress.faults.set(keyOf(row), describeFault(error));
  }
}

/** Afterwards `progress` has each row's profile or, if Klaviyo gave one, its fault. */
export async function createMissing(
  access: Access<Settings>,
  progress: Progress,
  rows: readonly Row[],
): Promise<void> {
  const missing = rows.filter((row) => profilesOf(progress, row).length === 0);
  progress.importJob ??= await startJob(access, progress, missing);
  const job = progress.importJob;
  if (!job || job.state === "read") return;
  if (job.state === "running") await waitForJob(access, progress, job);
  job.state = "complete";
  if (job.hasFailures) await readErrors(access, progress, job, missing);
  job.state = "read";
  const imported = missing.filter((row) => !faultOf(progress, row));
  for (const { value } of imported.flatMap(identifiersOf)) progress.profiles.delete(value);
  await lookUp(access, progress, imported);
}
