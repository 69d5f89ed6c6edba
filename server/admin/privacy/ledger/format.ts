// The ledger is lines of JSON: a heading, then each erasure and opt-out in pieces of some thousand rows.
// It is only ever appended to, and holds nothing but hashes.
import { open } from "node:fs/promises";
import { z } from "zod";
import { linesOf } from "#platform/warehouse/lines";
import { CorralError, isCorralError } from "#shared/errors";

const headingSchema = z.object({ ledger: z.literal(1), workspace: z.string() });

/**
 * A row of each kind, with hashes in hex:
 * - `erase`, `withdraw`, `regain`: the keyed hash of a user's ID. The last two are of consent to a preset.
 *   An erasure also has those of its users' identifiers, each followed by the word `identifier`.
 * - `add`, `remove`: a digest on the suppression list, and 1 if it was given as a digest.
 * - `follow`: the SHA-256 of a user's ID, and the type and digest of the listed ID that they had.
 */
export const ledgerKindSchema = z.enum(["erase", "add", "remove", "follow", "withdraw", "regain"]);
export type LedgerKind = z.infer<typeof ledgerKindSchema>;

const pieceSchema = z.object({
  key: z.string(),
  kind: ledgerKindSchema,
  subject: z.string(),
  at: z.iso.datetime(),
  jobId: z.string().nullable(),
  /** For a change to the suppression list: how many IDs its digests are of. */
  ids: z.int().optional(),
  rows: z.array(z.string().regex(/^[0-9a-f]{32,64}( [^ ]+){0,2}$/)),
  isLast: z.boolean(),
});
export type Piece = z.infer<typeof pieceSchema>;

export function headingOf(workspace: string): string {
  return `${JSON.stringify({ ledger: 1, workspace } satisfies z.infer<typeof headingSchema>)}\n`;
}

function parseLine<Shape>(schema: z.ZodType<Shape>, line: string): Shape | undefined {
  try {
    return schema.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}

/** Each piece, and the byte at which it `end`s. A last line that was cut short is left out. */
export async function* readPieces(
  path: string,
  workspace: string,
): AsyncIterable<Piece & { end: number }> {
  const bytes = (await open(path)).createReadStream();
  let number = 0;
  let end = 0;
  try {
    for await (const line of linesOf(bytes)) {
      number++;
      end += Buffer.byteLength(line) + 1;
      if (number === 1) {
        if (parseLine(headingSchema, line)?.workspace === workspace) continue;
        throw new CorralError("ledger.foreign", { place: path });
      }
      const piece = parseLine(pieceSchema, line);
      if (!piece) throw new CorralError("ledger.damaged", { place: path, line: number });
      yield { ...piece, end };
    }
  } finally {
    bytes.destroy();
  }
  if (number === 0) throw new CorralError("ledger.foreign", { place: path });
}

export interface LedgerContents {
  /** The keys of its complete entries. */
  readonly keys: Set<string>;
  /** The bytes up to the end of the last of those. */
  readonly size: number;
}

export async function surveyLedger(path: string, workspace: string): Promise<LedgerContents> {
  const keys = new Set<string>();
  let size = Buffer.byteLength(headingOf(workspace));
  for await (const { key, isLast, end } of readPieces(path, workspace)) {
    if (!isLast) continue;
    keys.add(key);
    size = end;
  }
  return { keys, size };
}

/** Nothing if the file is not this workspace's ledger. */
export function surveyIfOwn(path: string, workspace: string): Promise<LedgerContents | undefined> {
  return surveyLedger(path, workspace).catch((error: unknown) =>
    isCorralError(error) && error.code === "ledger.foreign" ? undefined : Promise.reject(error),
  );
}
