import { randomInt } from "node:crypto";
import { attempt } from "es-toolkit";
import { z } from "zod";
import { idsOf } from "#shared/packages";
import type { Hashing } from "#shared/presets";
import type { Answer, Batch, Rejection, Target } from "../kit/define";
import { BadRows, Unavailable } from "../kit/failures";
import { callGraph } from "./graph";
import type { Settings } from "./settings";

/** By type of ID, its key in a payload's schema. */
export const KEYS: Readonly<Record<string, { key: string; hash: Hashing }>> = {
  email: { key: "EMAIL", hash: "sha256" },
  phone: { key: "PHONE", hash: "sha256" },
  idfa: { key: "MADID", hash: "none" },
  gaid: { key: "MADID", hash: "none" },
  user: { key: "EXTERN_ID", hash: "none" },
};

const INVALID = "Meta found the entry invalid";

const replySchema = z.object({
  num_received: z.number(),
  num_invalid_entries: z.number(),
  invalid_entry_samples: z.unknown().optional(),
});

interface Sample {
  readonly ids: readonly string[];
  readonly reason: string;
}

/** An entry is one ID, or a whole row, which may be written as JSON. */
function idsOfEntry(entry: unknown): string[] {
  const row = typeof entry === "string" ? attempt(() => JSON.parse(entry))[1] : entry;
  const cells: unknown[] = Array.isArray(row) ? row : [entry];
  return cells.filter((cell): cell is string => typeof cell === "string" && cell !== "");
}

/** Meta gives either a list of entries, or a map from each entry to its fault. */
function readSamples(samples: unknown): Sample[] {
  if (Array.isArray(samples))
    return samples.map((entry) => ({ ids: idsOfEntry(entry), reason: INVALID }));
  return Object.entries(samples ?? {}).map(([entry, fault]) => ({
    ids: idsOfEntry(entry),
    reason: typeof fault === "string" && fault ? fault : INVALID,
  }));
}

function nameRows(rows: readonly string[][], samples: readonly Sample[]): Rejection[] {
  return rows.flatMap((cells, index) => {
    const sample = samples.find(
      ({ ids }) => ids.length > 0 && ids.every((id) => cells.includes(id)),
    );
    return sample ? { index, reason: sample.reason } : [];
  });
}

export async function sendMembers(target: Target<Settings>, batch: Batch): Promise<Answer> {
  const types = idsOf(target.format).map(({ idType }) => idType);
  const schema = types.map((type) => KEYS[type]?.key);
  const rows = batch.rows.map(({ ids }) => types.map((type) => ids[type]?.[0] ?? ""));
  const isRemoval = batch.action === "remove";
  const payload =
    target.settings.limitedDataUse && !isRemoval
      ? {
          schema: [...schema, "DATA_PROCESSING_OPTIONS"],
          data: rows.map((cells) => [...cells, ["LDU"]]),
        }
      : { schema, data: rows };
  // Each try is a session of its own, because Meta closes a session with its last batch.
  const session = { session_id: randomInt(1, 2 ** 48), batch_seq: 1, last_batch_flag: true };
  const path = `/${encodeURIComponent(target.remote.id)}/users`;
  const {
    num_received: received,
    num_invalid_entries: invalid,
    invalid_entry_samples: samples,
  } = await callGraph(
    target,
    { method: isRemoval ? "DELETE" : "POST", path, body: { session, payload } },
    replySchema,
  );

  if (received + invalid < rows.length)
    throw new Unavailable(`Meta received ${received} of ${rows.length} entries`);
  const named = invalid > 0 ? nameRows(rows, readSamples(samples)) : [];
  if (named.length === invalid) return { rejected: named };
  // Samples that fit more rows than were invalid would put the blame on good ones.
  throw new BadRows(
    `Meta found ${invalid} of ${rows.length} entries invalid`,
    named.length < invalid ? named : [],
  );
}
