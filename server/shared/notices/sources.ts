import type { NoticeTexts } from "./types";

export const sourceNotices = {
  "source.notFound": {
    status: 404,
    en: "There is no source “{source}”.",
    zh: "不存在数据源“{source}”。",
  },
  "source.nameTaken": {
    status: 409,
    en: "A source is already named “{name}”.",
    zh: "已有名为“{name}”的数据源。",
  },
  "source.needsWarehouse": {
    status: 409,
    en: "Corral is running on its embedded ClickHouse, which holds no tables of yours. Start it with CLICKHOUSE_URL set to the server that does.",
    zh: "Corral 正在使用内置 ClickHouse，其中没有你的表。请将 CLICKHOUSE_URL 设为存放这些表的服务器后再启动。",
  },
  "source.unknownTable": {
    status: 404,
    en: "There is no table “{table}” that Corral may read.",
    zh: "不存在 Corral 可读取的表“{table}”。",
  },
  "source.onSomeShards": {
    en: "“{table}” is on some shards and not on others, so rows could be missed. Register a Distributed table over it.",
    zh: "“{table}”只存在于部分分片上，可能漏读数据。请改为登记基于它的 Distributed 表。",
  },
  "source.unreadable": {
    en: "ClickHouse could not read “{table}”: {reason}",
    zh: "ClickHouse 无法读取“{table}”：{reason}",
  },
  "source.unknownColumn": {
    en: "“{table}” has no column “{column}”.",
    zh: "“{table}”中没有列“{column}”。",
  },
  "source.wrongType": {
    en: `“{column}” is of type {type}, so it cannot {use, select,
      id {hold user IDs, which are text, whole numbers or UUIDs}
      identifier {hold identifiers, which are text, whole numbers or UUIDs}
      map {be read as a Map of tags}
      key {name tags}
      latest {mark the latest rows}
      other {hold the values of a tag}}.`,
    zh: `“{column}”的类型是 {type}，不能{use, select,
      id {用作用户 ID（须为文本、整数或 UUID）}
      identifier {用作标识（须为文本、整数或 UUID）}
      map {作为标签的 Map 读取}
      key {用作标签名}
      latest {用来标记最新的行}
      other {用作标签的取值}}。`,
  },
  "source.duplicateTag": {
    en: "“{tag}” comes from both “{first}” and “{second}”. Give one of them another key or a prefix.",
    zh: "“{tag}”同时来自“{first}”和“{second}”。请为其中之一指定其他标签键或前缀。",
  },
  "source.tooManyTags": {
    en: "A source gives at most {limit, number} tags and identifier columns, and “{table}” gives more. Check which column names the tags.",
    zh: "一个数据源最多提供 {limit, number} 个标签和标识列，而“{table}”超出了此数量。请检查标签名所在的列是否选对。",
  },
  "source.notText": {
    en: "“{column}” holds bytes that are not UTF-8 text. Register a view that converts them, with hex() for example.",
    zh: "“{column}”含有非 UTF-8 文本的字节。请改为登记一个对其作转换（例如使用 hex()）的视图。",
  },
  "source.severalValues": {
    en: "The user “{user}” has several values of “{tag}”, which takes one. Make it a multiple choice, or see to it that each user has one row.",
    zh: "用户“{user}”的“{tag}”有多个取值，而该标签只能有一个。请将其设为多选，或确保每个用户只有一行。",
  },
  "source.empty": {
    en: "“{table}” has no rows, so nothing was changed.",
    zh: "“{table}”没有数据行，因此未作任何更改。",
  },
  "source.tableChanged": {
    status: 409,
    en: "“{table}” changed while it was being read, so nothing was published. Load it again once it is complete.",
    zh: "“{table}”在读取期间发生了变化，因此未发布任何数据。请在写入完成后重新加载。",
  },
  "source.alreadyLoading": {
    status: 409,
    en: "“{name}” is already being loaded.",
    zh: "“{name}”正在加载中。",
  },
  "source.superseded": {
    status: 409,
    en: "The source was edited, removed or loaded again meanwhile, so this load was not published.",
    zh: "该数据源在此期间被修改、删除或重新加载，因此本次加载未发布。",
  },
  "source.namelessValues": {
    en: "{values, plural, one {# value has} other {# values have}} no tag name in “{column}”, and {values, plural, one {was} other {were}} left out.",
    zh: "{values, number} 个取值在“{column}”中没有标签名，已跳过。",
  },
  "source.takesOver": {
    en: "The tag “{tag}” came from the table {table} until now. Sources that share a tag overwrite each other, and a row that leaves one clears the value.",
    zh: "标签“{tag}”此前来自表 {table}。共用同一标签的数据源会互相覆盖，任一数据源删除某行时都会清除该值。",
  },
  "source.absentTag": {
    en: "The mapping has a setting for “{tag}”, but the load has no such tag.",
    zh: "映射中有“{tag}”的设置，但本次加载没有这个标签。",
  },
  "source.notSkipped": {
    en: "“{tag}” was loaded: only the keys of a map or a long table can be skipped. Take its column out of the mapping.",
    zh: "“{tag}”已被加载：只有 Map 或长表中的键可以跳过。请从映射中移除该列。",
  },
  "source.measuring": { en: "Measuring {table}", zh: "正在统计 {table}" },
  "source.copying": {
    en: "Reading {table}: chunk {chunk, number} of {chunks, number}",
    zh: "正在读取 {table}：第 {chunk, number} / {chunks, number} 块",
  },
  "source.arranging": { en: "Arranging the rows by user", zh: "正在按用户整理数据" },
} as const satisfies NoticeTexts;
