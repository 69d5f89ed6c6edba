import type { NoticeTexts } from "./types";

export const warehouseNotices = {
  "engine.locked": {
    status: 503,
    en: "The data directory {directory} is in use by another Corral. Stop that one, or choose another with --data.",
    zh: "数据目录 {directory} 正被另一个 Corral 使用。请先停止它，或用 --data 指定其他目录。",
  },
  "engine.startFailed": {
    status: 503,
    en: "The embedded ClickHouse did not start: {reason}",
    zh: "内置 ClickHouse 未能启动：{reason}",
  },
  "engine.unreachable": {
    status: 503,
    en: "ClickHouse cannot be reached, so there is no answer: {reason}",
    zh: "无法连接 ClickHouse，因此没有结果：{reason}",
  },
  "engine.outOfMemory": {
    status: 503,
    en: "ClickHouse ran out of memory. Try again when it is less busy, or give it more.",
    zh: "ClickHouse 内存不足。请稍后重试，或为其分配更多内存。",
  },
  "engine.diskFull": {
    status: 503,
    en: "The disk that ClickHouse writes to is full. Free some space and try again.",
    zh: "ClickHouse 所在磁盘已满。请释放空间后重试。",
  },
  "engine.timedOut": {
    status: 503,
    en: "ClickHouse did not finish in the time allowed.",
    zh: "ClickHouse 未能在限定时间内完成。",
  },
  "workspace.newerFormat": {
    status: 500,
    en: "This data was written by a newer Corral (format {found}; this one reads up to {known}). It was left untouched.",
    zh: "这些数据由更新版本的 Corral 写入（格式 {found}，当前版本最高支持 {known}），未作任何改动。",
  },
  "workspace.wrongShard": {
    status: 500,
    en: "ClickHouse shard {shard} does not hold this workspace''s data for that position. Check CLICKHOUSE_URL, DATABASE_URL and the order of the cluster''s shards.",
    zh: "ClickHouse 分片 {shard} 上不是本工作区在该位置的数据。请检查 CLICKHOUSE_URL、DATABASE_URL 以及集群分片的顺序。",
  },
  "workspace.missingShard": {
    status: 500,
    en: "This workspace is spread over {expected} shards, but the cluster has {found}.",
    zh: "本工作区分布在 {expected} 个分片上，但集群只有 {found} 个。",
  },
} as const satisfies NoticeTexts;
