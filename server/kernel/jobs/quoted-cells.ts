// Every role may follow jobs, and their warnings and errors quote cells of the data, which may be personal.

import type { Job } from "#shared/jobs";
import { type Notice, noticeSchema, translateNotice } from "#shared/notices";
import type { Actor } from "../actor/actor";
import { HIDDEN, maskIdentifier, maskStray } from "../masking/mask";

const CELL_PARAMETERS = ["example", "value", "id", "key", "text"];

function maskParameter(name: string, value: string): string {
  if (CELL_PARAMETERS.includes(name)) return maskIdentifier(value);
  // A `reason` is the engine's own text. A cell in it may contain quotes, so the cell's end cannot be found.
  return maskStray(name === "reason" ? value.replace(/(?<!\p{L})['"“].*/su, HIDDEN) : value);
}

function maskNotice(quoting: Notice): Notice {
  const entries = Object.entries(quoting.params).map(([name, value]) => {
    return [name, typeof value === "string" ? maskParameter(name, value) : value];
  });
  const masked = { ...quoting, params: Object.fromEntries(entries) };
  return { ...masked, message: translateNotice(masked, "en") };
}

function maskNoticesIn(result: unknown): unknown {
  if (typeof result !== "object" || result === null) return result;
  if (Array.isArray(result)) return result.map(maskNoticesIn);
  const { data: found } = noticeSchema.safeParse(result);
  if (found) return maskNotice(found);
  return Object.fromEntries(
    Object.entries(result).map(([name, part]) => [name, maskNoticesIn(part)]),
  );
}

/** The job as the actor may see it. Whoever could have started it has the data anyway. */
export function maskQuotedCells({ scopes }: Actor, job: Job): Job {
  if (scopes.some((scope) => scope === "identifiers:read" || scope === job.scope)) return job;
  return { ...job, result: maskNoticesIn(job.result), error: job.error && maskNotice(job.error) };
}
