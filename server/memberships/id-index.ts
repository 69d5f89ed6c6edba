// From an ID to its users' codes without asking the engine, which takes milliseconds for each.
import { randomUUID } from "node:crypto";
import { readSync } from "node:fs";
import { type FileHandle, open, unlink } from "node:fs/promises";
import { join } from "node:path";
import { digestOf } from "../identifiers/digests";
import type { Hash } from "../shared/identifiers";
import { raw, type Sql, sql } from "../warehouse/sql";
import type { Warehouse } from "../warehouse/warehouse";

/** Among a billion IDs, an unknown one is taken for a known one once in 10^20 look-ups. */
const KEY_BYTES = 12;
const RECORD_BYTES = KEY_BYTES + 4;
const PAGE_RECORDS = 256;
const LINGER_MS = 60_000;

const page = Buffer.alloc(PAGE_RECORDS * RECORD_BYTES);

/**
 * Records of a digest's first bytes and a code, sorted. They are in a file, so the system's page cache
 * holds them in place of the heap, and one with no name, so nothing is left after a crash.
 */
export class IdIndex {
  private constructor(
    private readonly file: FileHandle,
    private readonly records: number,
  ) {}

  /** `select` gives `text` and `code` on each shard. */
  static async build(
    warehouse: Warehouse,
    directory: string,
    select: Sql,
    hash: Hash,
  ): Promise<IdIndex> {
    const path = join(directory, `${randomUUID()}.index`);
    const file = await open(path, "wx+", 0o600);
    try {
      await unlink(path);
      const keyed = sql`SELECT toFixedString(substring(${digestOf(hash, raw("text"))}, 1, ${raw(KEY_BYTES)}), ${raw(KEY_BYTES)}) AS key, code FROM (${select})`;
      await warehouse.home.read(
        sql`SELECT key, code FROM ${warehouse.gathered(keyed)} ORDER BY key FORMAT RowBinary`,
        async (chunks) => {
          for await (const chunk of chunks) await file.writeFile(chunk);
        },
      );
      return new IdIndex(file, (await file.stat()).size / RECORD_BYTES);
    } catch (error) {
      await file.close();
      throw error;
    }
  }

  codesOf(digest: Buffer): number[] {
    const compare = (record: number): number =>
      page.compare(digest, 0, KEY_BYTES, record * RECORD_BYTES, record * RECORD_BYTES + KEY_BYTES);
    let [low, high] = [0, this.records];
    while (high - low > PAGE_RECORDS / 2) {
      const middle = Math.floor((low + high) / 2);
      this.read(middle, 1);
      if (compare(0) < 0) low = middle + 1;
      else high = middle;
    }
    const codes: number[] = [];
    for (let first = low; first < this.records; first += PAGE_RECORDS) {
      const count = this.read(first, PAGE_RECORDS);
      for (let record = 0; record < count; record++) {
        const order = compare(record);
        if (order > 0) return codes;
        if (order === 0) codes.push(page.readUInt32LE(record * RECORD_BYTES + KEY_BYTES));
      }
    }
    return codes;
  }

  /** A request may still be holding it. */
  closeSoon(): void {
    setTimeout(() => this.file.close(), LINGER_MS).unref();
  }

  private read(first: number, count: number): number {
    return (
      readSync(this.file.fd, page, 0, count * RECORD_BYTES, first * RECORD_BYTES) / RECORD_BYTES
    );
  }
}
