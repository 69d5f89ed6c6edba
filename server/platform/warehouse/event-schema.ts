// The tables that are written by batch: events, and what tracking keeps beside them.
import { EVENT_LIMITS } from "#shared/events";
import { DURABLE } from "./schema";
import { raw, type Sql, sql } from "./sql";

/** The tables whose rows count only once their `batch` is committed. */
export const BATCHED_TABLES = [
  "events",
  "anonymous_events",
  "anonymous_links",
  "message_ids",
  "withdrawals",
  "anonymous_withdrawals",
] as const;

/** What the skip index of `events` holds. A query must spell it the same way. */
export const FOLDED_PROPERTY_VALUES = raw(
  "arrayMap(text -> lowerUTF8(text), mapValues(properties))",
);

const RUN_SHIFT = 20;
const LONGEST_LIST = 16_000_000;

/**
 * A projection of `events` lists the users of each event, by run of codes, quarter of an hour and batch.
 * A query that spells these the same way reads it. The engine cannot store a list much longer than `longest`.
 */
export const DOERS = {
  runShift: RUN_SHIFT,
  longest: LONGEST_LIST,
  run: raw(`bitShiftRight(code, ${RUN_SHIFT})`),
  quarter: raw("toStartOfFifteenMinutes(time)"),
  codes: raw(`groupArray(${LONGEST_LIST})(code)`),
} as const;
const DOERS_KEY = sql`event, ${DOERS.run}, ${DOERS.quarter}, batch, generation`;

// A source's events also carry the batch of its last whole load, so that hiding that one hides them all.
const BATCH = raw("batch UInt32 CODEC(LZ4), generation UInt32 DEFAULT 0");
const EVENT = raw(`event LowCardinality(String),
      time DateTime64(3, 'UTC') CODEC(T64, LZ4),
      properties Map(LowCardinality(String), String) CODEC(ZSTD(1))`);

export const EVENT_TABLES_OF_FORMAT_1: readonly Sql[] = [
  // `event` is the folded name. A blank property is left out.
  sql`CREATE TABLE IF NOT EXISTS events (
      ${BATCH},
      code UInt32 CODEC(Delta, LZ4),
      ${EVENT},
      INDEX property_values ${FOLDED_PROPERTY_VALUES} TYPE bloom_filter(0.01) GRANULARITY 1,
      PROJECTION doers (SELECT ${DOERS_KEY}, count(), ${DOERS.codes} GROUP BY ${DOERS_KEY}) WITH SETTINGS (index_granularity = 256)
    ) ENGINE = MergeTree PARTITION BY toYYYYMM(time) ORDER BY (event, code) SETTINGS ${DURABLE}`,

  // Events of anonymous IDs, on the first shard only, like the tables below. Linking an ID to a user copies them
  // into `events`.
  sql`CREATE TABLE IF NOT EXISTS anonymous_events (${BATCH}, anonymous String, ${EVENT})
    ENGINE = MergeTree ORDER BY anonymous SETTINGS index_granularity = 1024, ${DURABLE}`,

  sql`CREATE TABLE IF NOT EXISTS anonymous_links (${BATCH}, anonymous String, code UInt32)
    ENGINE = MergeTree ORDER BY anonymous SETTINGS index_granularity = 1024, ${DURABLE}`,

  // The IDs of messages that were stored. They are sorted as text: most senders begin an ID with the time, which
  // keeps a search short.
  sql`CREATE TABLE IF NOT EXISTS message_ids (${BATCH}, id String, day Date DEFAULT today())
    ENGINE = MergeTree PARTITION BY day ORDER BY id TTL day + INTERVAL ${raw(EVENT_LIMITS.messageIdDays + 1)} DAY
    SETTINGS index_granularity = 1024, ttl_only_drop_parts = 1, ${DURABLE}`,

  // Why a message or a trait was not stored. It holds no user's ID or values.
  sql`CREATE TABLE IF NOT EXISTS discards (
      received DateTime64(3, 'UTC'), sender String, type String, event String, messageId String, reason String, params String
    ) ENGINE = MergeTree PARTITION BY toDate(received) ORDER BY received
    TTL toDate(received) + INTERVAL ${raw(EVENT_LIMITS.discardDays)} DAY SETTINGS ttl_only_drop_parts = 1`,
];

export const EVENT_TABLES_OF_FORMAT_2: readonly Sql[] = [
  // On the first shard: a user withdrew consent in a tag, or gave it again. Tracking's answers are in the order
  // of their `batch`, and those that loads gave in between in that of the catalog's `revision`, with a digest
  // of each condition that is `denied`. A `loader` is a source or a file that carried the withdrawal too, in that `job`.
  sql`CREATE TABLE IF NOT EXISTS withdrawals (
      ${BATCH}, revision UInt32, code UInt32, tag UInt32, withdraws Bool, denied Array(UInt64), loader String, job String
    ) ENGINE = MergeTree ORDER BY (tag, code) SETTINGS ${DURABLE}`,

  // On the first shard: the traits by which an anonymous ID refused consent before it was linked.
  sql`CREATE TABLE IF NOT EXISTS anonymous_withdrawals (${BATCH}, anonymous String, trait String, value String)
    ENGINE = MergeTree ORDER BY anonymous SETTINGS index_granularity = 1024, ${DURABLE}`,
];
