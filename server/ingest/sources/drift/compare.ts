// Compares a slice of a followed table with its copy, to find changes that never reached the log.
// It takes the next rows of each side and looks their keys up on the other, so slice by slice all are covered.
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { JobContext } from "#kernel/jobs/context";
import type { Source as SourceRow } from "#platform/db/generated/client";
import { type Copy, copyOf } from "#platform/warehouse/copy-table";
import { CorralError } from "#shared/errors";
import type { Row } from "../../connectors/rows";
import { findSource, type RemoteDefinition } from "../../source-records/read";
import { keyReader } from "../copies/columns";
import { findErased } from "../copies/erased";
import { CopiedRows, type Keyed } from "./copied-rows";
import type { OriginRows } from "./origin-rows";

/** After which row of each side the next slice begins. */
export const bookmarksSchema = z.object({
  origin: z.string().optional(),
  copy: z.string().optional(),
});
export type Bookmarks = z.infer<typeof bookmarksSchema>;

const SLICE = { rows: 50_000, cells: 1_000_000 };
/** New rows mostly have the highest keys. Taking those each time finds a silent log long before a large table is covered. */
const NEWEST_ROWS = 100;
/** A commit can be in the log a moment before a query sees it, and the other way round. */
const SETTLING_MS = [5000, 1000];
const LONGEST_WAIT_MS = 60_000;
const LOOK_MS = 500;

function byKey(rows: readonly Keyed[]): Map<string, Row> {
  return new Map(rows.map(({ key, cells }) => [key, cells]));
}

export class SliceComparison {
  private readonly copied: CopiedRows;
  /** The keys whose rows differ, as far as is known, each with its row from one side. */
  private readonly suspects = new Map<string, Row>();

  constructor(
    private readonly context: JobContext,
    private readonly source: SourceRow,
    private readonly definition: RemoteDefinition,
    private readonly copy: Copy,
    private readonly origin: OriginRows,
  ) {
    this.copied = new CopiedRows(context, copy, definition.origin.columns.length);
  }

  /** A slice that differs is taken again next time, so that its alert lasts until it agrees. */
  async run(from: Bookmarks): Promise<{ rows: number; differing: number; next: Bookmarks }> {
    const { copied, origin, suspects } = this;
    const { length: width } = this.definition.origin.columns;
    const limit = Math.min(SLICE.rows, Math.floor(SLICE.cells / width));
    const start = await copied.atBookmark(from.origin);
    const theirSlice = this.withKeys(await origin.after(start?.cells, limit));
    const ourSlice = await copied.after(await copied.atBookmark(from.copy), limit);

    const findable = (rows: Keyed[]): Keyed[] => rows.filter(({ cells }) => origin.canFind(cells));
    const theirRows = [...theirSlice, ...this.withKeys(await origin.last(NEWEST_ROWS))];
    const compared = byKey(findable([...ourSlice, ...theirRows]));
    const ours = byKey(await copied.find([...compared.keys()]));
    const theirs = byKey(theirRows);
    const unread = [...compared].flatMap(([key, cells]) => (theirs.has(key) ? [] : [cells]));
    for (const { key, cells } of this.withKeys(await origin.find(unread))) theirs.set(key, cells);
    for (const [key, cells] of compared) {
      if (!isDeepStrictEqual(ours.get(key), theirs.get(key))) suspects.set(key, cells);
    }
    await this.confirm(ours);
    if (suspects.size > 0) return { rows: compared.size, differing: suspects.size, next: from };

    const bookmarkOf = async (slice: Keyed[]): Promise<string | undefined> => {
      const last = slice.length === limit && slice.findLast(({ key }) => ours.has(key));
      return last ? copied.bookmarkOf(last) : undefined;
    };
    const next = { origin: await bookmarkOf(theirSlice), copy: await bookmarkOf(ourSlice) };
    return { rows: compared.size, differing: 0, next };
  }

  private withKeys(rows: readonly Row[]): Keyed[] {
    const keyOf = keyReader(this.definition.origin);
    return rows.map((cells) => ({ key: keyOf(cells), cells }));
  }

  /** Clears the rows of erased users, and those that differed only because a change was on its way. */
  private async confirm(ours: ReadonlyMap<string, Row>): Promise<void> {
    const { suspects, context, definition } = this;
    for (const settlingMs of SETTLING_MS) {
      const theirs = byKey(this.withKeys(await this.origin.find([...suspects.values()])));
      const readAt = Date.now();
      for (const key of suspects.keys()) {
        if (isDeepStrictEqual(ours.get(key), theirs.get(key))) suspects.delete(key);
      }
      const uncopied = [...theirs].filter(([key]) => !ours.has(key));
      for (const key of await findErased(context, definition, this.copy, new Map(uncopied)))
        suspects.delete(key);
      await this.followUntil(readAt + settlingMs);
    }
  }

  /** Clears the rows that the stream writes, until it has all that the origin had at that time. */
  private async followUntil(time: number): Promise<void> {
    const { stores, signal } = this.context;
    const { suspects } = this;
    while (suspects.size > 0) {
      const source = await findSource(stores.db, this.source.id);
      const isReplaced = copyOf(source)?.version !== this.copy.version;
      if (isReplaced || source.paused || Date.now() > time + LONGEST_WAIT_MS)
        throw new CorralError("source.notComparable");
      for (const key of await this.copied.writtenSince([...suspects.keys()])) suspects.delete(key);
      if ((source.watermark?.getTime() ?? 0) > time) return;
      await sleep(LOOK_MS, undefined, { signal });
    }
  }
}
