import type { Run } from "#engine/layers/run";
import { raw, type Sql, sql } from "#platform/warehouse/sql";
import { idsOf } from "#shared/packages";
import { extensionOf, type LineContainer } from "../../presets/define";
import type { Layout } from "../format";
import { quoted, withCommas } from "./cells";
import { bare, MOST_ZIPPED_BYTES, zipEnvelope } from "./envelopes";
import { counted, type Piece, packed, wholeLines } from "./pieces";
import { cellsOfLine } from "./row-cells";
import { type StoredFile, storeFile } from "./store";

export interface FileOrder {
  readonly layout: Layout;
  readonly stem: string;
  /** A FROM clause on the first shard, with a column `line`. */
  readonly lines: Sql;
  onWritten?(ids: number): void;
}

const HASHED_LINE_BYTES = { md5: 33, sha256: 65, md5_sha256: 65 } as const;

/** Fills one file after another, each up to the platform's limit. With no IDs there is still one file. */
async function writeParts(
  run: Run,
  { layout: { format, preset, label, rule }, stem, onWritten }: FileOrder,
  container: LineContainer,
  pieces: AsyncIterator<Piece>,
): Promise<StoredFile[]> {
  // A platform's megabyte may be either kind, and the decimal one is the smaller.
  const limit = (format.options.mostMegabytes ?? Number.POSITIVE_INFINITY) * 1_000_000;
  const parts: Omit<StoredFile, "name">[] = [];
  let next = await pieces.next();
  let total = 0;

  async function* fill(): AsyncIterable<Uint8Array> {
    const envelope = container.zipped ? zipEnvelope(`${stem}.${container.extension}`) : bare;
    let given = 0;
    let written = 0;
    function put(bytes: Uint8Array): Uint8Array[] {
      const out = envelope.push(bytes);
      given += bytes.length;
      for (const { length } of out) written += length;
      return out;
    }
    const hasRoom = ({ length }: Buffer): boolean =>
      written + length + envelope.reserve < limit &&
      !(container.zipped && given > MOST_ZIPPED_BYTES);

    if (container.header) yield* put(Buffer.from(`${label}\n`));
    for (
      let isFirst = true;
      !next.done && (isFirst || hasRoom(next.value.bytes));
      isFirst = false
    ) {
      yield* put(next.value.bytes);
      total += next.value.ids;
      onWritten?.(total);
      next = await pieces.next();
    }
    yield* envelope.end();
  }

  do {
    const before = total;
    parts.push({
      ...(await storeFile(run.files, fill(), rule !== undefined)),
      lines: total - before,
    });
  } while (!next.done);
  return parts.map((part, index) => ({
    name: `${stem}${parts.length > 1 ? `-part${index + 1}` : ""}.${extensionOf(preset)}`,
    ...part,
  }));
}

export function writeLineFiles(
  run: Run,
  order: FileOrder,
  container: LineContainer,
): Promise<StoredFile[]> {
  const { format, label } = order.layout;
  const ids = idsOf(format);
  const cells = cellsOfLine(format, raw("line")).map((cell, place) =>
    container.extension === "csv" && !ids[place]?.hash ? quoted(cell) : cell,
  );
  const lineBytes = format.hash && ids.length === 1 ? HASHED_LINE_BYTES[format.hash] : undefined;
  const mayEnd = container.zipped || format.options.mostMegabytes;
  return run.stores.warehouse.home.read(
    sql`SELECT ${withCommas(cells)} FROM ${order.lines} FORMAT LineAsString`,
    (chunks) => {
      const pieces = container.packing
        ? packed(wholeLines(chunks), container.packing, label ?? "")
        : counted(mayEnd ? wholeLines(chunks) : chunks, lineBytes);
      return writeParts(run, order, container, pieces[Symbol.asyncIterator]());
    },
    run.options,
  );
}
