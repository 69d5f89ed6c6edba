// From an ID to its users' codes without asking the engine, which takes milliseconds for each.

import { randomUUID } from "node:crypto";
import { readSync } from "node:fs";
import { type FileHandle, open, unlink } from "node:fs/promises";
import { join } from "node:path";
import type { StatementOptions } from "#platform/warehouse/shard";
import { raw, type Sql, sql } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import type { Hash } from "#shared/identifiers";
import { digestOf } from "../../identifiers/digests";

/** Among a billion IDs, an unknown one is taken for a known one once in 10^20 look-ups. */
const KEY_BYTES = 12;
const RECORD_BYTES = KEY_BYTES + 4;
const PAGE_RECORDS = 256;
const LINGER_MS = 60_000;

const page = Buffer.alloc(PAGE_RECORDS * RECORD_BYTES);

/**
 * Sorted records of a digest's first bytes and a code. They are in a file, so that the system's page cache holds
 * them and not the heap. The file has no name, so nothing is left after a crash.
 */
export class IdIndex {
  /** The first four bytes of each page, or 0 until a search has read them. */
  private readonly pagePrefixes: Uint32Array;

  private constructor(
    private readonly file: FileHandle,
    bytes: number,
  ) {
    this.pagePrefixes = new Uint32Array(Math.ceil(bytes / page.length));
  }

  /** `select` gives `text` and `code` on each shard. */
  static async build(
    warehouse: Warehouse,
    directory: string,
    select: Sql,
    hash: Hash,
    options?: StatementOptions,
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
        options,
      );
      return new IdIndex(file, (await file.stat()).size);
    } catch (error) {
      await file.close();
      throw error;
    }
  }

  codesOf(digest: Buffer, most = Number.POSITIVE_INFINITY): number[] {
    const prefix = digest.readUInt32BE(0);
    // The last page that starts below the prefix, since equal keys may begin at its end.
    let low = 0;
    let high = this.pagePrefixes.length - 1;
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.prefixOfPage(middle) < prefix) low = middle;
      else high = middle - 1;
    }
    const codes: number[] = [];
    for (let number = low; number < this.pagePrefixes.length; number++) {
      const end = this.read(number, page.length);
      for (let start = 0; start < end; start += RECORD_BYTES) {
        if (page.readUInt32BE(start) < prefix) continue;
        const order = page.compare(digest, 0, KEY_BYTES, start, start + KEY_BYTES);
        if (order > 0 || codes.length >= most) return codes;
        if (order === 0) codes.push(page.readUInt32LE(start + KEY_BYTES));
      }
    }
    return codes;
  }

  /** Closes the file after a while, since a request may still be reading it. */
  closeSoon(): void {
    setTimeout(() => this.file.close(), LINGER_MS).unref();
  }

  private prefixOfPage(number: number): number {
    if (!this.pagePrefixes[number]) {
      this.read(number, RECORD_BYTES);
      this.pagePrefixes[number] = page.readUInt32BE(0);
    }
    return this.pagePrefixes[number] as number;
  }

  /** Fills `page`, and gives the number of bytes that there were. */
  private read(number: number, bytes: number): number {
    return readSync(this.file.fd, page, 0, bytes, number * page.length);
  }
}
