import type { NoticeTexts } from "./types";

export const metricNotices = {
  "metric.notFound": {
    status: 404,
    en: "There is no metric “{metric}”.",
    zh: "不存在指标“{metric}”。",
  },
  "metric.gone": {
    status: 404,
    en: "The metric has been deleted.",
    zh: "该指标已被删除。",
  },
  "metric.nameTaken": {
    status: 409,
    en: "A metric is already called “{name}”.",
    zh: "已有名为“{name}”的指标。",
  },
  "metric.tooMany": {
    en: "A workspace has at most {limit, number} metrics.",
    zh: "一个工作区最多有 {limit, number} 个指标。",
  },
  "metric.kindChange": {
    en: "A metric cannot change between features of users and other rows. Add another instead.",
    zh: "指标不能在用户特征和普通结果之间切换，请另建一个指标。",
  },
  "metric.notComputed": {
    status: 409,
    en: "“{name}” has no result yet.",
    zh: "“{name}”还没有结果。",
  },
  "metric.isPerUser": {
    en: "“{name}” holds features of users, which are looked up by user ID and never listed.",
    zh: "“{name}”保存的是用户特征，只能按用户 ID 查询，不能列出。",
  },
  "metric.notPerUser": {
    en: "“{name}” does not hold features of users. Look its rows up by key.",
    zh: "“{name}”保存的不是用户特征，请通过键来查询。",
  },
  "metric.noEngagement": {
    en: "“{name}” does not say which events make up a row’s audience.",
    zh: "“{name}”未指定由哪些事件构成每一行的人群。",
  },
  "metric.noColumn": {
    en: "The query has no column “{column}”. It has {columns}.",
    zh: "查询结果中没有“{column}”列，现有的列为 {columns}。",
  },
  "metric.tooManyColumns": {
    en: "A metric has at most {limit, number} columns.",
    zh: "一个指标最多有 {limit, number} 列。",
  },
  "metric.repeatedColumn": {
    en: "The query has two columns called “{column}”. Give one another name with AS.",
    zh: "查询结果中有两列都叫“{column}”，请用 AS 为其中一列另取名称。",
  },
  "metric.badColumn": {
    en: "The column “{column}” is of the type {type}, which cannot be served.",
    zh: "“{column}”列的类型是 {type}，无法对外提供。",
  },
  "metric.badKey": {
    en: "The column “{column}” is of the type {type}. A key is one text, number or date.",
    zh: "“{column}”列的类型是 {type}。键必须是单个文本、数值或日期。",
  },
  "metric.badRank": {
    en: "The column “{column}” does not hold numbers, so rows cannot be ranked by it.",
    zh: "“{column}”列不是数值，无法按它排名。",
  },
  "metric.notUsers": {
    en: "The key of features has to be the “user” of events, and “{column}” is not.",
    zh: "用户特征的键必须是事件的“user”列，而“{column}”不是。",
  },
  "metric.usersUnranked": {
    en: "Features of users are not ranked, and their rows have no audience.",
    zh: "用户特征不能排名，其中的行也没有对应的人群。",
  },
  "metric.repeatedKey": {
    en: "{rows, number} rows have “{key}” in the column “{column}”, but a key must be unique. Group by it, or choose another key.",
    zh: "有 {rows, number} 行的“{column}”列都是“{key}”，但键必须唯一。请按该列分组，或另选一列作为键。",
  },
  "metric.blankKey": {
    en: "{rows, plural, one {# row has} other {# rows have}} nothing in the key “{column}”. Leave such rows out with WHERE.",
    zh: "有 {rows, number} 行的键“{column}”为空，请用 WHERE 排除这些行。",
  },
  "metric.tooManyRows": {
    en: "The query gives more than {limit, number} rows.",
    zh: "查询结果超过了 {limit, number} 行。",
  },
  "metric.tooLarge": {
    en: "The query’s result is over {gibibytes, number} GiB.",
    zh: "查询结果超过了 {gibibytes, number} GiB。",
  },
  "metric.rowTooLarge": {
    en: "A key has at most {keyBytes, number} bytes, and the rest of a row {kibibytes, number} KiB.",
    zh: "键最长 {keyBytes, number} 字节，每行的其余内容最多 {kibibytes, number} KiB。",
  },
  "metric.eventCase": {
    en: "In SQL the names of events are in small letters. Write “{key}”, not “{text}”.",
    zh: "SQL 中的事件名称均为小写，请写成“{key}”而不是“{text}”。",
  },
  "metric.eventNotListed": {
    en: "The query asks for “{event}”, which is not among the metric’s events. Add it to them.",
    zh: "查询用到了“{event}”，但它不在该指标的事件列表中，请将其加入。",
  },
  "metric.prefixTaken": {
    status: 409,
    en: "“{name}” already writes to the keys “{prefix}” of that Redis.",
    zh: "“{name}”已在写入该 Redis 中以“{prefix}”开头的键。",
  },
  "metric.querying": {
    en: "Running the query",
    zh: "正在运行查询",
  },
  "metric.storing": {
    en: "Storing the result",
    zh: "正在保存结果",
  },
  "metric.askAdmin": {
    en: "An admin can see why.",
    zh: "管理员可以查看原因。",
  },
  "metric.slowWrites": {
    en: "Tracked events have waited up to {seconds, number} seconds to be stored.",
    zh: "上报的事件最长等待了 {seconds, number} 秒才被保存。",
  },
  "metric.copyFailed": {
    en: "The copy “{prefix}” in Redis is out of date. {reason}",
    zh: "Redis 中的副本“{prefix}”未能更新。{reason}",
  },
  "metric.removalFailed": {
    en: "The copy “{prefix}” could not be removed from Redis. {reason}",
    zh: "无法从 Redis 中移除副本“{prefix}”。{reason}",
  },
  "metric.notErasedInRedis": {
    en: "The Redis “{name}” could not be written to, and may still hold these users’ features. They go with the next copy that succeeds.",
    zh: "无法写入 Redis“{name}”，其中可能仍有这些用户的特征，下一次复制成功时即会移除。",
  },
  "metric.restored": {
    en: "After a restore nothing is written to Redis, since the original may still do so. Save a metric again to resume its copy.",
    zh: "恢复备份后不会写入 Redis，因为原工作区可能仍在写入。重新保存指标即可恢复其副本。",
  },
  "metric.needsPerUser": {
    en: "A row for each user has to be saved as features of users (perUser), so that it is guarded and erased like other data about them.",
    zh: "按用户逐行的结果必须保存为用户特征（perUser），这样才能像其他用户数据一样受到保护并被擦除。",
  },
} as const satisfies NoticeTexts;
