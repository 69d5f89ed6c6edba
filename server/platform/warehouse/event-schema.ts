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
  "own_values",
] as const;

export const EVENT_PARTITION = "toYYYYMM(time)";

/** What the skip index of `events` holds. A query must spell it the same way. */
export const FOLDED_PROPERTY_VALUES = raw(
  "arrayMap(text -> lowerUTF8(text), mapValues(properties))",
);

/** Format 1 listed the users of each event in a projection, which format 2 drops. */
const DOERS_KEY = raw(
  "event, bitShiftRight(code, 20), toStartOfFifteenMinutes(time), batch, generation",
);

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
      PROJECTION doers (SELECT ${DOERS_KEY}, count(), groupArray(16000000)(code) GROUP BY ${DOERS_KEY}) WITH SETTINGS (index_granularity = 256)
    ) ENGINE = MergeTree PARTITION BY ${raw(EVENT_PARTITION)} ORDER BY (event, code) SETTINGS ${DURABLE}`,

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

// A copy that a merged user has of a part's row also carries a batch that hides all such copies. The tables share
// the column so that one test tells which rows count.
const MIRROR = raw("mirror UInt32 DEFAULT 0");

export const EVENT_TABLES_OF_FORMAT_2: readonly Sql[] = [
  ...["events", "anonymous_events", "anonymous_links", "message_ids"].map(
    (table) => sql`ALTER TABLE ${raw(table)} ADD COLUMN IF NOT EXISTS ${MIRROR}`,
  ),

  // Every question reads these two, and LZ4 costs a count more than it saves on disk. Old parts change as they are merged.
  sql`ALTER TABLE events MODIFY COLUMN code CODEC(NONE), MODIFY COLUMN time CODEC(T64) SETTINGS alter_sync = 0`,

  // The engine takes the projection out of each part in the background, and carries on after a restart.
  sql`ALTER TABLE events DROP PROJECTION IF EXISTS doers SETTINGS alter_sync = 0`,

  // On the first shard: a user withdrew consent in a tag, or gave it again. Tracking's answers are in the order
  // of their `batch`, and those that loads gave in between in that of the catalog's `revision`, with a digest
  // of each condition that is `denied`. A `loader` is a source or a file that carried the withdrawal too, in that `job`.
  sql`CREATE TABLE IF NOT EXISTS withdrawals (
      ${BATCH}, revision UInt32, code UInt32, tag UInt32, withdraws Bool, denied Array(UInt64), loader String, job String,
      ${MIRROR}
    ) ENGINE = MergeTree ORDER BY (tag, code) SETTINGS ${DURABLE}`,

  // On the first shard: the traits by which an anonymous ID refused consent before it was linked.
  sql`CREATE TABLE IF NOT EXISTS anonymous_withdrawals (${BATCH}, anonymous String, trait String, value String, ${MIRROR})
    ENGINE = MergeTree ORDER BY anonymous SETTINGS index_granularity = 1024, ${DURABLE}`,

  // What one part of a merged user has of its own, in a tag or an identifier type. The latest batch counts.
  // `changed` is the batch in which the values last changed, where that is known, and `whileMerged` says that the
  // part was merged then. `isCleared` marks a blank that is the user's own answer, and no mere gap.
  sql`CREATE TABLE IF NOT EXISTS own_values (
      ${BATCH}, ${MIRROR}, owner Int32, code UInt32, changed UInt32,
      whileMerged Bool, isCleared Bool,
      cells Array(Tuple(String, String, String)), written DateTime DEFAULT now()
    ) ENGINE = MergeTree ORDER BY (owner, code, batch) SETTINGS index_granularity = 1024, ${DURABLE}`,
];
