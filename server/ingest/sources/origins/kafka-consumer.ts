// The engine's own Kafka client moves a topic's messages, unread, into an inbox table.
// It commits an offset only once the message is on disk there, so it may repeat one but not lose it.
import { randomUUID } from "node:crypto";
import { DURABLE } from "#platform/warehouse/schema";
import {
  array,
  identifier,
  join,
  quotedName,
  raw,
  type Sql,
  sql,
  unionAll,
} from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import { CorralError } from "#shared/errors";
import type { Access } from "../../connectors/read";

export interface KafkaMessage {
  readonly partition: number;
  readonly offset: number;
  readonly key: string;
  readonly bytes: Buffer;
}

/** What librdkafka's statistics say of a partition. An offset that it does not know is negative. */
export interface PartitionState {
  readonly partition: number;
  readonly lo_offset: number;
  readonly hi_offset: number;
  readonly eof_offset: number;
  readonly stored_offset: number;
  readonly committed_offset: number;
  readonly fetchq_cnt: number;
  readonly broker: number;
}

interface Statistics {
  time: number;
  brokers: Record<string, { nodeid: number; state: string; rxidle: number }>;
  topics: Record<string, { partitions: Record<string, PartitionState> }>;
}

export interface ConsumerState {
  /** Unset unless every partition's broker has answered lately. */
  readonly heard?: { readonly time: number; readonly partitions: readonly PartitionState[] };
  readonly lastError: string;
}

const FRESH_MICROSECONDS = 3_000_000;
const MESSAGES_PER_READ = 50_000;
const BYTES_PER_READ = 32 * 2 ** 20;
const SAMPLE_WAIT_MS = 12_000;

/** Its tables' definitions hold passwords, and a Memory database keeps those off the disk. */
function streamDatabase({ database }: Warehouse): string {
  return `${database}_streams`;
}

async function createReader(
  warehouse: Warehouse,
  name: string,
  { brokers, tls, mechanism, user, password }: Access<"kafka">,
  topic: string,
): Promise<Sql> {
  const database = quotedName(streamDatabase(warehouse));
  const protocol = tls === "off" ? ["plaintext", "sasl_plaintext"] : ["ssl", "sasl_ssl"];
  const sasl = sql`kafka_sasl_mechanism = ${mechanism}, kafka_sasl_username = ${user}, kafka_sasl_password = ${password},`;
  await warehouse.home.run(sql`CREATE DATABASE IF NOT EXISTS ${database} ENGINE = Memory`);
  await warehouse.home.run(sql`
    CREATE TABLE IF NOT EXISTS ${database}.${raw(name)} (value String) ENGINE = Kafka SETTINGS
      kafka_broker_list = ${brokers.replaceAll(" ", "")}, kafka_topic_list = ${topic}, kafka_group_name = ${`corral_${name}`},
      kafka_security_protocol = ${protocol[user === "" ? 0 : 1] ?? ""}, ${user === "" ? sql`` : sasl}
      kafka_format = 'RawBLOB', kafka_flush_interval_ms = 500, kafka_poll_timeout_ms = 200,
      kafka_max_block_size = 65536, kafka_thread_per_consumer = 1, kafka_commit_on_select = 0`);
  return sql`${database}.${raw(name)}`;
}

async function dropReaders(warehouse: Warehouse, prefix: string): Promise<void> {
  const database = streamDatabase(warehouse);
  const tables = await warehouse.home.rows<{ name: string }>(sql`
    SELECT name FROM system.tables WHERE database = ${database} AND startsWith(name, ${prefix}) ORDER BY name DESC`);
  for (const { name } of tables) {
    await warehouse.home.run(
      sql`DROP TABLE IF EXISTS ${identifier(database)}.${identifier(name)} SYNC`,
    );
  }
}

function prefixOf(sourceId: string): string {
  return `${sourceId.replaceAll("-", "")}_`;
}

export function stopConsuming(warehouse: Warehouse, sourceId: string): Promise<void> {
  return dropReaders(warehouse, `source${prefixOf(sourceId)}`);
}

/** The topic's first messages, read without committing anything. */
export async function sampleTopic(
  warehouse: Warehouse,
  access: Access<"kafka">,
  topic: string,
  signal?: AbortSignal,
): Promise<KafkaMessage[]> {
  const name = `preview${prefixOf(randomUUID())}`;
  try {
    const reader = await createReader(warehouse, name, access, topic);
    const settings = { stream_like_engine_allow_direct_select: 1 };
    for (const deadline = Date.now() + SAMPLE_WAIT_MS; Date.now() < deadline; ) {
      const rows = await warehouse.home.rows<Stored>(
        sql`SELECT _partition AS partition, _offset AS offset, toValidUTF8(_key) AS key, base64Encode(value) AS encoded
          FROM ${reader} LIMIT 200`,
        { signal, settings },
      );
      if (rows.length > 0) return rows.map(toMessage);
    }
    const { lastError } = await readState(warehouse, name, topic);
    if (lastError)
      throw new CorralError("connection.failed", { name: access.name, reason: lastError });
    return [];
  } finally {
    await dropReaders(warehouse, name);
  }
}

type Stored = Omit<KafkaMessage, "bytes"> & { encoded: string };

function toMessage({ encoded, ...place }: Stored): KafkaMessage {
  return { ...place, bytes: Buffer.from(encoded, "base64") };
}

async function readState(
  warehouse: Warehouse,
  name: string,
  topic: string,
): Promise<ConsumerState> {
  const [row] = await warehouse.home.rows<{
    text: string;
    assigned: number[];
    lastError: string;
  }>(sql`
    SELECT rdkafka_stat AS text, assignments.partition_id AS assigned, leftUTF8(exceptions.text[-1], 300) AS lastError
    FROM system.kafka_consumers WHERE database = ${streamDatabase(warehouse)} AND table = ${name}`);
  if (!row) throw new CorralError("engine.unreachable", { reason: "restarted" });
  const { text, assigned, lastError } = row;
  if (assigned.length === 0) return { lastError };
  if (text === "") throw new CorralError("source.needsStatistics");
  const { time, brokers, topics } = JSON.parse(text) as Statistics;
  const answering = Object.values(brokers)
    .filter(({ state, rxidle }) => state === "UP" && rxidle >= 0 && rxidle < FRESH_MICROSECONDS)
    .map(({ nodeid }) => nodeid);
  const partitions = Object.values(topics[topic]?.partitions ?? {}).filter(
    ({ partition }) => partition >= 0,
  );
  const isHeard =
    partitions.length === assigned.length &&
    partitions.every(({ broker, hi_offset }) => hi_offset >= 0 && answering.includes(broker));
  // The statistics have whole seconds, and a fetch waits up to half of one.
  return { lastError, ...(isHeard && { heard: { time: time * 1000 - 1000, partitions } }) };
}

export class Inbox {
  private readonly name: string;
  private readonly table: Sql;

  /** Each allocation has a consumer group of its own, and so begins with the topic's oldest message. */
  constructor(
    private readonly warehouse: Warehouse,
    sourceId: string,
    allocation: number,
    private readonly topic: string,
  ) {
    this.name = `source${prefixOf(sourceId)}${allocation}`;
    this.table = raw(`inbox_${allocation}`);
  }

  async open(access: Access<"kafka">): Promise<void> {
    const { warehouse, table, name } = this;
    await warehouse.home.run(sql`
      CREATE TABLE IF NOT EXISTS ${table} (minute DateTime('UTC'), partition UInt32, offset UInt64, value String)
      ENGINE = MergeTree PARTITION BY minute ORDER BY (partition, offset) SETTINGS index_granularity = 1024, ${DURABLE}`);
    const reader = await createReader(warehouse, name, access, this.topic);
    await warehouse.home.run(sql`
      CREATE MATERIALIZED VIEW IF NOT EXISTS ${reader}_pump TO ${quotedName(warehouse.database)}.${table} AS
      SELECT toStartOfMinute(now()) AS minute, _partition AS partition, _offset AS offset, value FROM ${reader}`);
  }

  state(): Promise<ConsumerState> {
    return readState(this.warehouse, this.name, this.topic);
  }

  /** By partition, the offset after the last that it holds. */
  async ends(): Promise<Map<number, number>> {
    const rows = await this.warehouse.home.rows<{ partition: number; end: number }>(
      sql`SELECT partition, max(offset) + 1 AS end FROM ${this.table} GROUP BY partition`,
    );
    return new Map(rows.map(({ partition, end }) => [partition, end]));
  }

  /** Each partition's next messages from an offset on, in order. The same one may come twice. */
  async read(from: ReadonlyMap<number, number>): Promise<KafkaMessage[]> {
    if (from.size === 0) return [];
    const selects = [...from].map(([partition, offset]) => {
      const rest = sql`FROM ${this.table} WHERE partition = ${partition} AND offset >= ${offset}`;
      return sql`SELECT partition, offset, '' AS key, base64Encode(value) AS encoded ${rest} AND offset <= (
        SELECT max(offset) FROM (
          SELECT offset, sum(size) OVER (ORDER BY offset ROWS UNBOUNDED PRECEDING) - size AS before
          FROM (SELECT offset, length(value) AS size ${rest} ORDER BY offset LIMIT ${Math.ceil(MESSAGES_PER_READ / from.size)})
        ) WHERE before < ${Math.ceil(BYTES_PER_READ / from.size)})`;
    });
    const rows = await this.warehouse.home.rows<Stored>(
      sql`SELECT * FROM (${unionAll(selects)}) ORDER BY partition, offset`,
    );
    return rows.map(toMessage);
  }

  /** Frees the minutes whose every message is before its partition's `next`. */
  async trim(next: ReadonlyMap<number, number>): Promise<void> {
    if (next.size === 0) return;
    const { home } = this.warehouse;
    const nextOf = sql`transform(partition, ${array("UInt32", [...next.keys()])}, ${array("UInt64", [...next.values()])}, toUInt64(0))`;
    const read = await home.rows<{ id: number }>(sql`
      SELECT toUInt32(minute) AS id FROM ${this.table} WHERE minute < now() - INTERVAL 3 MINUTE
      GROUP BY minute HAVING max(offset >= ${nextOf}) = 0`);
    const drops = read.map(({ id }) => sql`DROP PARTITION ID '${raw(id)}'`);
    if (drops.length > 0) await home.run(sql`ALTER TABLE ${this.table} ${join(drops)}`);
  }
}
