import type { Warehouse } from "#platform/warehouse/warehouse";
import { CorralError } from "#shared/errors";
import { type Notice, notice } from "#shared/notices";
import type { OriginOf } from "#shared/origins";
import type { Access } from "../../connectors/read";
import { type KafkaPosition, kafkaPositionSchema } from "../../source-records/kafka-position";
import { keyReader } from "../copies/columns";
import type { Change } from "../copies/writer";
import { type Contents, type RowChange, readContents, UNCHANGED, type Values } from "./envelopes";
import { Inbox, type KafkaMessage, type PartitionState } from "./kafka-consumer";
import { cellOfValue, messageReader } from "./messages";
import { type Batch, Marks, type Position, type Rejection, type Step, type Stream } from "./stream";

const LONGEST_SILENCE_MS = 60_000;
const TRIM_MS = 60_000;

/**
 * Whether the engine has put all before `end` into the inbox. A transaction's marker has an offset
 * but is no message, so a partition also counts once it has been found drained twice in a row.
 */
function isInInbox(now: PartitionState, before: PartitionState | undefined, end: number): boolean {
  const isDrained = (state: PartitionState | undefined): boolean =>
    !!state &&
    state.eof_offset >= end &&
    state.fetchq_cnt === 0 &&
    state.stored_offset <= state.committed_offset;
  return now.committed_offset >= end || now.lo_offset >= end || [before, now].every(isDrained);
}

export class KafkaTopic implements Stream {
  private readonly inbox: Inbox;
  private readonly decode: ReturnType<typeof messageReader>;
  private readonly keyOf: ReturnType<typeof keyReader>;
  /** A time becomes the watermark in two steps: the engine reaches where the topic ended then, and this reader reaches where the inbox did. */
  private readonly topicEnds = new Marks<ReadonlyMap<number, number>>();
  private readonly inboxEnds = new Marks<ReadonlyMap<number, number>>();
  private readonly position: KafkaPosition;
  private partitions: readonly PartitionState[] = [];
  private heard = { at: Date.now(), time: 0 };
  private trimmedAt = 0;

  /** While `isReplaying`, a change of schema is history, and no reason to stop. */
  constructor(
    warehouse: Warehouse,
    private readonly access: Access<"kafka">,
    sourceId: string,
    private readonly origin: OriginOf<"kafka">,
    start: KafkaPosition,
    private readonly isReplaying = false,
  ) {
    this.inbox = new Inbox(warehouse, sourceId, start.inbox, origin.topic);
    this.decode = messageReader(origin);
    this.keyOf = keyReader(origin);
    this.position = structuredClone(start);
  }

  async open(): Promise<this> {
    await this.inbox.open(this.access);
    return this;
  }

  async take(): Promise<Batch> {
    const passed = await this.observe();
    const ends = await this.inbox.ends();
    if (passed !== undefined) this.inboxEnds.add(passed, ends);
    const { next } = this.position;
    const unread = [...ends].filter(([partition, end]) => end > (next[partition] ?? 0));
    const messages = await this.inbox.read(new Map(unread.map(([own]) => [own, next[own] ?? 0])));

    const steps: Step[] = [];
    const rejections: Rejection[] = [];
    let pause: Notice | undefined;
    for (const message of messages) {
      const { partition, offset } = message;
      const expected = next[partition];
      if (offset < (expected ?? 0)) continue;
      if (expected !== undefined && offset > expected) {
        const state = this.partitions.find((own) => own.partition === partition);
        // Only the broker can say whether the gap is of messages that expired unread.
        if (!state) break;
        if (state.lo_offset > expected && !this.isReplaying) {
          next[partition] = offset;
          pause = notice("source.messagesExpired", {
            partition,
            from: String(expected),
            to: String(offset - 1),
          });
          break;
        }
      }
      try {
        pause = this.receive(message, steps);
      } catch (error) {
        if (error instanceof CorralError) {
          pause = error.notice;
          break;
        }
        const reason = notice("source.badMessage", {
          reason: (error as Error).message.slice(0, 200),
        });
        rejections.push({ place: `${partition}:${offset}`, count: 1, reason });
      }
      next[partition] = offset + 1;
      if (pause) break;
    }
    if (passed !== undefined && unread.length === 0) this.passTombstones();
    const watermark = this.inboxEnds.pass((own) =>
      [...own].every(([each, end]) => (next[each] ?? 0) >= end),
    );
    return { steps, rejections, pause, watermark, position: structuredClone(this.position) };
  }

  acknowledge(position: Position): void {
    if (Date.now() < this.trimmedAt + TRIM_MS) return;
    this.trimmedAt = Date.now();
    const stored = Object.entries(kafkaPositionSchema.parse(position).next);
    // If trimming fails, the next one frees what is left.
    this.inbox.trim(new Map(stored.map(([own, next]) => [Number(own), next]))).catch(() => {});
  }

  /** The engine goes on filling the inbox, so that whoever follows next need not join the group again. */
  async close(): Promise<void> {}

  /** The engine skips a message without a value, which would later look like one that expired. */
  private passTombstones(): void {
    const { next } = this.position;
    for (const { partition, committed_offset, lo_offset } of this.partitions) {
      const own = next[partition] ?? 0;
      if (committed_offset > own && lo_offset <= own) next[partition] = committed_offset;
    }
  }

  /** The latest time whose messages are all in the inbox, if there is a new one. */
  private async observe(): Promise<number | undefined> {
    const { heard, lastError } = await this.inbox.state();
    if (!heard) {
      if (Date.now() < this.heard.at + LONGEST_SILENCE_MS) return undefined;
      const { access, origin } = this;
      throw lastError
        ? new CorralError("connection.failed", { name: access.name, reason: lastError })
        : new CorralError("source.topicSilent", { topic: origin.topic });
    }
    if (heard.time === this.heard.time) return undefined;
    this.heard = { at: Date.now(), time: heard.time };
    const earlier = this.partitions;
    this.partitions = heard.partitions;
    this.topicEnds.add(
      heard.time,
      new Map(heard.partitions.map((own) => [own.partition, own.hi_offset])),
    );
    return this.topicEnds.pass((ends) =>
      heard.partitions.every((own, at) =>
        isInInbox(own, earlier[at], ends.get(own.partition) ?? 0),
      ),
    );
  }

  private isRepeat(partition: number, { commitTs, watermarkTs }: Contents): boolean {
    const { watermarks } = this.position;
    const last = BigInt(watermarks[partition] ?? 0);
    if (watermarkTs !== undefined && watermarkTs > last)
      watermarks[partition] = String(watermarkTs);
    return commitTs !== undefined && commitTs < last;
  }

  private receive(message: KafkaMessage, steps: Step[]): Notice | undefined {
    const contents = readContents(this.decode(message.bytes), this.origin);
    if (this.isRepeat(message.partition, contents)) return undefined;
    if (contents.clearsTable) steps.push("clear");
    // A message is taken whole or not at all.
    for (const change of contents.rows?.map((row) => this.toChange(row, message)) ?? [])
      steps.push(change);
    return contents.altersTable && !this.isReplaying ? notice("source.tableAltered") : undefined;
  }

  private toChange(
    { values, before, isDeleted }: RowChange,
    { partition, offset }: KafkaMessage,
  ): Change {
    const { columns, key, format } = this.origin;
    const isWholeRow =
      (format === "debezium" || format === "canal") && !isDeleted && !this.isReplaying;
    const gone = isWholeRow && columns.find(({ name }) => !values.has(name));
    if (gone) throw new CorralError("source.columnGone", { column: gone.name });
    const keyless = key.find((name) => (values.get(name) ?? null) === null);
    if (keyless) throw new Error(`It has no “${keyless}”`);

    const cellsOf = (own: Values): Change["cells"] & object =>
      columns.map(({ name, type }) => {
        const value = own.get(name) ?? values.get(name);
        return [value].flat()[0] === UNCHANGED ? undefined : cellOfValue(value, type);
      });
    const cells = cellsOf(values);
    if (key.length === 0) {
      if (isDeleted) throw new Error("It deletes a row, and the source has no key");
      return { key: `${partition}:${String(offset).padStart(12, "0")}`, cells };
    }
    return {
      key: this.keyOf(cells),
      cells: isDeleted ? null : cells,
      formerKey: before && this.keyOf(cellsOf(before)),
    };
  }
}
