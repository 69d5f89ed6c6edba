import { EVENT_LIMITS } from "#shared/events";
import { raw, type Sql, sql } from "./sql";

/** ClickHouse acknowledges an insert before it is on disk unless told otherwise. */
export const DURABLE = raw(
  "fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1",
);

/** For tables that are written once, in order: merging their parts would only copy them. */
export const UNMERGED = raw(
  "max_bytes_to_merge_at_max_space_in_pool = 1, parts_to_delay_insert = 100000, parts_to_throw_insert = 100000",
);

/** Holds any number of up to 38 digits on either side of the point, and a date as days since 1970. */
export const NUMBER_TYPE = "Decimal(76, 38)";
export const LARGEST_NUMBER = `${"9".repeat(38)}.${"9".repeat(38)}`;

/**
 * The tables whose rows belong to an allocation. Its number is their column `version`, and with `field` their
 * partition.
 */
export const ALLOCATED_TABLES = ["bitmaps", "postings", "tag_values", "value_totals"] as const;

/** The rows of an allocation's layers: one per user, with a column `f<field>` per tag or identifier type. */
export function layerTable(allocation: number): Sql {
  return raw(`segment_${allocation}`);
}

/** A large layer's tags again, with a row per block of codes and a tuple of arrays `f<field>` per tag. */
export function blocksTable(allocation: number): Sql {
  return raw(`blocks_${allocation}`);
}

/** On the first shard: the `identity` and `line` of each ID in a package, or in a consumer's changes. */
export function linesTable(allocation: number): Sql {
  return raw(`lines_${allocation}`);
}

/** The `code`, `arm` and `entered` of everyone that a delivery has assigned. */
export function assignmentsTable(allocation: number): Sql {
  return raw(`assignments_${allocation}`);
}

/** Matches the names of the tables that belong to one allocation, which is the first number in them. */
export const OWNED_TABLES = String.raw`(?:segment|blocks|lines|assignments|copy|metric|inbox)_\d+|scratch_\d+_\w+`;

/** The engine fills a table that is created from a SELECT under such a name, and then renames it. */
export const UNFINISHED_PREFIX = "_tmp_replace_";

export function fieldColumn(field: number): Sql {
  return raw(`f${field}`);
}

/** A table that lives only while the allocation is being written. */
export function scratchTable(allocation: number, name: string): Sql {
  return raw(`scratch_${allocation}_${name}`);
}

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

/** Entry N brings a shard from format N to N + 1. Each statement can be run again after a crash. */
export const MIGRATIONS: readonly (readonly Sql[])[] = [
  [
    sql`CREATE TABLE IF NOT EXISTS dictionary (
      hash UInt64 CODEC(NONE),
      id String,
      code UInt32 CODEC(T64, LZ4)
    ) ENGINE = MergeTree PARTITION BY bitShiftRight(code, 20) ORDER BY hash
    SETTINGS index_granularity = 4096, ${DURABLE}`,

    // The users whose ordinal in a field lies between `low` and `high`. Field 0 is the allocation's own set.
    sql`CREATE TABLE IF NOT EXISTS bitmaps (
      version UInt32,
      field UInt32,
      low UInt32,
      high UInt32,
      bucket UInt32,
      members AggregateFunction(groupBitmap, UInt32) CODEC(NONE)
    ) ENGINE = MergeTree PARTITION BY (version, field) ORDER BY (version, field, low, high, bucket)
    SETTINGS index_granularity = 8, min_compress_block_size = 4096, ${DURABLE}`,

    // The users of values that have no bitmap of their own. A row lists those of one bin of values,
    // which starts at the ordinal `low`, among the codes from `first` to `last`.
    sql`CREATE TABLE IF NOT EXISTS postings (
      version UInt32,
      field UInt32,
      low UInt32,
      first UInt32,
      last UInt32,
      ordinals Array(UInt32) CODEC(T64, LZ4),
      codes Array(UInt32) CODEC(T64, LZ4)
    ) ENGINE = MergeTree PARTITION BY (version, field) ORDER BY (version, field, low, first)
    SETTINGS index_granularity = 64, index_granularity_bytes = 65536, min_compress_block_size = 4096, ${DURABLE}`,

    // `number` is 0 for choices, and `key` empty for the rest. With dimensions, `key` and `label` begin with the combination.
    sql`CREATE TABLE IF NOT EXISTS tag_values (
      version UInt32,
      field UInt32,
      number ${raw(NUMBER_TYPE)},
      key String,
      label String,
      ordinal UInt32,
      users UInt32
    ) ENGINE = MergeTree PARTITION BY (version, field) ORDER BY (version, field, number, key)
    SETTINGS index_granularity = 2048, ${DURABLE}`,

    // A tag's values and their users as seen through all its layers, kept with the newest of several.
    sql`CREATE TABLE IF NOT EXISTS value_totals (
      version UInt32,
      field UInt32,
      number ${raw(NUMBER_TYPE)},
      key String,
      label String,
      users UInt32
    ) ENGINE = MergeTree PARTITION BY (version, field) ORDER BY (version, field) SETTINGS ${DURABLE}`,

    // Who was in each package. It outlasts the files, for as long as an exclusion can look back.
    sql`CREATE TABLE IF NOT EXISTS exposures (
      edition UInt32,
      day Date,
      bucket UInt32,
      members AggregateFunction(groupBitmap, UInt32)
    ) ENGINE = MergeTree PARTITION BY toYYYYMM(day) ORDER BY (edition, bucket) TTL day + INTERVAL 370 DAY
    SETTINGS index_granularity = 8, ttl_only_drop_parts = 1, ${DURABLE}`,

    // The suppression list, whole on every shard. `given` marks a digest of an unknown spelling, such as one that
    // was listed as a digest.
    sql`CREATE TABLE IF NOT EXISTS suppressed_ids (change UInt32, type String, digest String, given Bool)
    ENGINE = MergeTree ORDER BY (type, digest) SETTINGS ${DURABLE}`,

    // The keyed hashes of erased user IDs, whole on every shard, under the allocation of the attempt that wrote
    // them.
    sql`CREATE TABLE IF NOT EXISTS erased_ids (batch UInt32, hash FixedString(16))
    ENGINE = MergeTree ORDER BY hash SETTINGS ${DURABLE}`,

    // Digests of a user's identifiers that are withheld for the sake of an erased user who shared them.
    // `batch` is the erasure's, and `lastChange` the suppression list's latest at the time.
    sql`CREATE TABLE IF NOT EXISTS withheld_ids (
      batch UInt32, lastChange UInt32, reason String, type String, digest String, code UInt32
    ) ENGINE = MergeTree ORDER BY (type, digest) SETTINGS ${DURABLE}`,

    // The IDs that a mutation deletes from the dictionary. They are a table, since it must find them again after a
    // restart.
    sql`CREATE TABLE IF NOT EXISTS purged_codes (code UInt32)
    ENGINE = MergeTree ORDER BY code SETTINGS ${DURABLE}`,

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
  ],
  [
    // A user who had an ID while it was on the suppression list. `change` is the list's latest at the time,
    // and `batch` the search that found them.
    sql`CREATE TABLE IF NOT EXISTS suppressed_users (
      batch UInt32, change UInt32, type String, digest String, code UInt32
    ) ENGINE = MergeTree ORDER BY code SETTINGS ${DURABLE}`,

    // For the ledger, on the first shard: the keyed hash of each user who withdrew consent, or gave it again.
    sql`CREATE TABLE IF NOT EXISTS consent_changes (batch UInt32, hash FixedString(16))
    ENGINE = MergeTree ORDER BY batch SETTINGS ${DURABLE}`,

    // On the first shard: a user withdrew consent in a tag, or gave it again. Tracking's answers are in the order
    // of their `batch`, and those that loads gave in between in that of the catalog's `revision`, with a digest
    // of each condition that is `denied`. A `loader` is a source or a file that carried the withdrawal too, in that `job`.
    sql`CREATE TABLE IF NOT EXISTS withdrawals (
      ${BATCH}, revision UInt32, code UInt32, tag UInt32, withdraws Bool, denied Array(UInt64), loader String, job String
    ) ENGINE = MergeTree ORDER BY (tag, code) SETTINGS ${DURABLE}`,

    // On the first shard: the traits by which an anonymous ID refused consent before it was linked.
    sql`CREATE TABLE IF NOT EXISTS anonymous_withdrawals (${BATCH}, anonymous String, trait String, value String)
    ENGINE = MergeTree ORDER BY anonymous SETTINGS index_granularity = 1024, ${DURABLE}`,
  ],
];
