import { createHash } from "node:crypto";
import type { Catalog, StoredSet } from "../catalog/catalog";
import { countInEngine } from "../estimates/evaluate";
import { holdersOf, selectIdentifiers, selectUserIds } from "../identifiers/select";
import { SetBuilder } from "../rules/sets";
import type { Hash } from "../shared/packages";
import type { Stores } from "../stores";
import { raw, type Sql, sql } from "../warehouse/sql";

export const USER_ID_TYPE = "user";

export interface FileRequest {
  readonly snapshot: StoredSet;
  readonly idType: string;
  readonly hash: Hash | null;
  readonly key: string;
}

export interface WrittenFile {
  readonly membersWithId: number;
  readonly lines: number;
  readonly bytes: number;
  readonly sha256: string;
}

const DIGESTS = { md5: "MD5", sha256: "SHA256" } as const satisfies Record<Hash, string>;
const HASHED_LINE_BYTES = { md5: 33, sha256: 65 } as const satisfies Record<Hash, number>;
const LINE_FEED = 10;

/** Users may share an identifier, and one may be spelled in two ways, but it gets one line. */
function selectLines(rows: Sql, { idType, hash }: FileRequest): Sql {
  const isUnique = idType === USER_ID_TYPE;
  if (hash === null) {
    return isUnique
      ? sql`SELECT received FROM ${rows}`
      : sql`SELECT min(received) FROM ${rows} GROUP BY if(canonical = '', received, canonical)`;
  }
  return sql`SELECT lower(hex(digest)) FROM (
    SELECT ${raw(DIGESTS[hash])}(canonical) AS digest FROM ${rows} ${raw(isUnique ? "" : "GROUP BY digest")})`;
}

function countLines(chunk: Buffer): number {
  let lines = 0;
  for (let at = chunk.indexOf(LINE_FEED); at >= 0; at = chunk.indexOf(LINE_FEED, at + 1)) lines++;
  return lines;
}

/** Maps the snapshot to one ID a line. The engine does the work; the bytes only pass through. */
export async function writePackageFile(
  { warehouse, files }: Stores,
  catalog: Catalog,
  request: FileRequest,
  signal: AbortSignal,
  onLines: (lines: number, expected: number) => void,
): Promise<WrittenFile> {
  const sets = new SetBuilder(catalog.workspace.everyone);
  const members = sets.stored(request.snapshot);
  const type =
    request.idType === USER_ID_TYPE ? undefined : catalog.requireIdentifierType(request.idType);
  const all = type
    ? selectIdentifiers(type, sets, members, warehouse.buckets)
    : selectUserIds(members, warehouse.buckets);
  const usable = request.hash === null ? all : sql`SELECT * FROM (${all}) WHERE canonical != ''`;

  const holders = type
    ? sets.and([members, holdersOf(type, sets, request.hash !== null)])
    : members;
  const [membersWithId = 0] = await countInEngine(warehouse, [holders], catalog.workspace.codeEnd, {
    signal,
  });

  let [lines, written] = [0, 0];
  const checksum = createHash("sha256");
  async function* measured(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
    for await (const chunk of chunks) {
      written += chunk.length;
      lines = request.hash ? written / HASHED_LINE_BYTES[request.hash] : lines + countLines(chunk);
      checksum.update(chunk);
      onLines(lines, membersWithId);
      yield chunk;
    }
  }
  const { bytes } = await warehouse.home.read(
    sql`${selectLines(warehouse.gathered(usable), request)} FORMAT LineAsString`,
    (chunks) => files.write(request.key, measured(chunks)),
    { signal },
  );
  return { membersWithId, lines, bytes, sha256: checksum.digest("hex") };
}
