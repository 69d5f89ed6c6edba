import type { NoticeTexts } from "./types";

export const AT_NODE = {
  en: "{node, select, query {} other { (node {node})}}",
  zh: "{node, select, query {} other {（节点 {node}）}}",
};

export const eventNotices = {
  "event.emptyPeriod": {
    en: "The period does not end after it begins, so no event lies in it.",
    zh: "时间范围的结束不晚于开始，因此不包含任何事件。",
  },
  "event.unknown": {
    en: "No event is called “{event}”, so nobody has done it.",
    zh: "不存在名为“{event}”的事件，因此没有用户做过。",
  },
  "event.notFound": {
    status: 404,
    en: "No event is called “{event}”.",
    zh: "不存在名为“{event}”的事件。",
  },
  "event.unknownProperty": {
    en: "No “{event}” event has the property “{property}”.",
    zh: "“{event}”事件都没有属性“{property}”。",
  },
  "event.unknownValues": {
    en: "No “{event}” event has {values}{more, plural, =0 {} other { or # more}} as its “{property}”.",
    zh: "没有任何“{event}”事件的“{property}”为 {values}{more, plural, =0 {} other { 等另外 # 个}}。",
  },
  "event.noSuchText": {
    en: "No “{event}” event has such a text as its “{property}”.",
    zh: "没有任何“{event}”事件的“{property}”含有这样的文本。",
  },
  "event.notAllNumbers": {
    en: "Not every “{property}” of “{event}” is a number. Those that are not are left out.",
    zh: "“{event}”的“{property}”并非都是数值，非数值的取值不计入。",
  },
  "event.notAllDays": {
    en: "Not every “{property}” of “{event}” is a day written as 2024-03-05. Those that are not are left out.",
    zh: "“{event}”的“{property}”并非都是 2024-03-05 形式的日期，其他形式的取值不计入。",
  },
  "event.badBound": {
    en: `The bound {bound} is not a number${AT_NODE.en}. A property may also be compared with dates, such as 2024-03-05.`,
    zh: `边界 {bound} 不是数值${AT_NODE.zh}。属性也可以与日期比较，例如 2024-03-05。`,
  },
  "event.badMoment": {
    en: `{bound} is not a date or time${AT_NODE.en}. Write it as 2024-03-05 or 2024-03-05T08:00:00Z, or use daysAgo, daysAhead or startOf.`,
    zh: `{bound} 不是日期或时间${AT_NODE.zh}。请写成 2024-03-05 或 2024-03-05T08:00:00Z，或使用 daysAgo、daysAhead、startOf。`,
  },
  "event.emptyTest": {
    en: `The filter on “{property}” needs values, some text or a bound${AT_NODE.en}.`,
    zh: `“{property}”的筛选条件需要取值、文本或边界${AT_NODE.zh}。`,
  },
  "lookup.unknown": {
    en: `No lookup table called “{table}” has been loaded${AT_NODE.en}.`,
    zh: `尚未加载名为“{table}”的维表${AT_NODE.zh}。`,
  },
  "lookup.unknownColumn": {
    en: `The lookup table “{table}” has no column “{column}”${AT_NODE.en}.`,
    zh: `维表“{table}”没有“{column}”列${AT_NODE.zh}。`,
  },
  "lookup.wrongBound": {
    en: `“{column}” of “{table}” cannot be compared with that bound${AT_NODE.en}. Numbers take numbers, and dates take days such as 2024-03-05.`,
    zh: `“{table}”的“{column}”无法与该边界比较${AT_NODE.zh}。数值列请用数值，日期列请用 2024-03-05 形式的日期。`,
  },
  "lookup.unknownValues": {
    en: "No row of “{table}” with a key has {values}{more, plural, =0 {} other { or # more}} as its “{column}”.",
    zh: "“{table}”中没有任何有键的行的“{column}”为 {values}{more, plural, =0 {} other { 等另外 # 个}}。",
  },
  "lookup.notAllComparable": {
    en: "Not every “{column}” of “{table}” can be compared with the bound. Those that cannot are left out.",
    zh: "“{table}”的“{column}”并非都能与该边界比较，无法比较的行不计入。",
  },
  "lookup.inUse": {
    status: 409,
    en: "The lookup table “{table}” is used by {dependants}. Change {count, plural, one {that} other {those}} first.",
    zh: "维表“{table}”正被 {dependants} 使用，请先修改这 {count, number} 项。",
  },
  "event.badSteps": {
    en: "A sequence has from 1 to {limit, number} steps (node {node}).",
    zh: "行为序列需要 1 到 {limit, number} 个步骤（节点 {node}）。",
  },
  "event.tooManyConditions": {
    en: "The rule has more than {limit, number} different conditions on events. Behaviour tags have no such limit.",
    zh: "规则中不同的事件条件超过了 {limit, number} 个。行为标签没有此限制。",
  },
  "event.tooManyNames": {
    en: "A workspace has at most {limit, number} event names. What varies belongs in a property.",
    zh: "一个工作区最多有 {limit, number} 种事件名称，变化的部分请放入属性。",
  },
  "event.tooManyProperties": {
    en: "The event “{event}” would have more than {limit, number} property names.",
    zh: "事件“{event}”的属性名称将超过 {limit, number} 个。",
  },
  "event.refused": { en: "The events were not stored. {reason}", zh: "事件未保存。{reason}" },
  "event.noNameChoice": {
    en: "Name either the column of event names (--event), or the one event that all rows are (--event-name).",
    zh: "请指定事件名称所在的列（--event），或所有行共同的事件名称（--event-name），二者选一。",
  },
  "event.sameColumn": {
    en: "The user ID, the time and the event name each need a column of their own.",
    zh: "用户 ID、时间和事件名称必须是不同的列。",
  },
  "event.tooManyColumns": {
    en: "An event has at most {limit, number} properties. Skip some columns.",
    zh: "一个事件最多有 {limit, number} 个属性，请跳过部分列。",
  },
  "event.parsing": { en: "Reading times and properties", zh: "正在解析时间和属性" },
  "event.writing": { en: "Writing events", zh: "正在写入事件" },
  "event.comparing": { en: "Leaving out what is stored already", zh: "正在排除已存在的事件" },
  "event.duplicates": {
    en: "{rows, plural, one {# row was} other {# rows were}} stored already, and not added again. To add such rows, import with --append.",
    zh: "有 {rows, number} 行已经存在，未重复添加。如需添加，请使用 --append 导入。",
  },
  "event.ambiguousZone": {
    en: "“{column}” has times in {zone}, which may be any of {offsets}. Choose the time zone that it stands for (--timezone).",
    zh: "“{column}”中的时间带有时区 {zone}，它可能是 {offsets} 中的任何一个。请选择它所指的时区（--timezone）。",
  },
  "event.exportZone": {
    en: "Times without an offset were read in {timeZone}, as the product that made this export writes them. To read them in another zone, remove this import and choose that zone (--timezone).",
    zh: "不带时区的时间已按 {timeZone} 读取，因为生成该文件的产品使用这个时区。如需按其他时区读取，请移除本次导入后选择时区（--timezone）。",
  },
  "event.inFuture": {
    en: "{rows, plural, one {# event lies} other {# events lie}} in the future, as late as {latest}. Check how the times were read.",
    zh: "有 {rows, number} 个事件的时间在未来，最晚为 {latest}。请检查时间的解析方式。",
  },
  "event.noSuchImport": {
    status: 404,
    en: "There is no import of events {id, number, ::group-off}, or it has been removed.",
    zh: "不存在事件导入 {id, number, ::group-off}，或已被移除。",
  },
  "tracking.noKey": {
    status: 401,
    en: "Send an API key with the scope events:write, as “writeKey” or as the user of Basic authentication.",
    zh: "请以“writeKey”或 Basic 认证的用户名发送带有 events:write 权限的 API 密钥。",
  },
  "tracking.badBatch": {
    status: 400,
    en: "A request holds at most {megabytes, number} MB, and its “batch” is a list of at most {messages, number} messages.",
    zh: "请求最大为 {megabytes, number} MB，其中“batch”是最多 {messages, number} 条消息的列表。",
  },
  "tracking.overloaded": {
    status: 429,
    en: "Too many messages are waiting to be stored. None of these was; send them again shortly.",
    zh: "等待保存的消息过多，本次消息均未保存，请稍后重发。",
  },
  "tracking.notStored": {
    status: 503,
    en: "The messages were not stored; send them again. {reason}",
    zh: "消息未保存，请重发。{reason}",
  },
  "tracking.unknownType": {
    en: "Corral stores track, page, screen, identify and alias calls, and this one's type is “{type}”.",
    zh: "Corral 只保存 track、page、screen、identify 和 alias 调用，而该消息的类型是“{type}”。",
  },
  "tracking.tooLarge": {
    en: "The message is over {limit, number} KB.",
    zh: "消息超过了 {limit, number} KB。",
  },
  "tracking.noId": {
    en: "It has neither a userId nor an anonymousId.",
    zh: "消息既没有 userId，也没有 anonymousId。",
  },
  "tracking.badId": {
    en: "Its {field} is not one line of text of at most {limit, number} bytes.",
    zh: "{field} 必须是不超过 {limit, number} 字节的单行文本。",
  },
  "tracking.badAlias": {
    en: "An alias needs both a previousId and a userId.",
    zh: "alias 调用需要同时提供 previousId 和 userId。",
  },
  "tracking.badTime": {
    en: "Its timestamp is not an ISO time between 1970 and 2099.",
    zh: "timestamp 不是 1970 至 2099 年之间的 ISO 时间。",
  },
  "tracking.badEvent": {
    en: "Its event needs a name of at most {limit, number} characters.",
    zh: "事件需要一个不超过 {limit, number} 个字符的名称。",
  },
  "tracking.badProperty": {
    en: "Each property needs a name of at most {limit, number} characters.",
    zh: "每个属性都需要一个不超过 {limit, number} 个字符的名称。",
  },
  "tracking.notAnObject": { en: "Its “{field}” is not an object.", zh: "“{field}”不是对象。" },
  "tracking.erased": { en: "Its user has been erased.", zh: "该用户已被删除。" },
  "tracking.anonymousTraits": {
    en: "Traits need a user, and this anonymous ID has none yet. Only a refusal of consent waits for one.",
    zh: "用户属性需要归属到用户，而该匿名 ID 尚未关联用户。只有拒绝同意的属性会保留至关联之时。",
  },
  "tracking.badTrait": {
    en: "The trait “{trait}” was left out: it is not a usable name with a text, an exact number, yes or no, or a list of them.",
    zh: "已忽略用户属性“{trait}”：它需要有效的名称，取值须为文本、精确数值、是/否或它们的列表。",
  },
  "tracking.traitMisfit": {
    en: "The trait “{trait}” was left out: its tag takes {kind, select, number {one number} date {one ISO date} boolean {yes or no} other {shorter texts}}.",
    zh: "已忽略用户属性“{trait}”：该标签只接受{kind, select, number {一个数值} date {一个 ISO 日期} boolean {是或否} other {更短的文本}}。",
  },
  "tracking.guardedTrait": {
    en: "A trait was left out: its tag is restricted, or a consent rule reads it and this was no withdrawal. That takes a key with the scope events:trusted.",
    zh: "已忽略一项用户属性：其标签是受限标签，或被同意规则使用且此次并非撤回同意。这需要带有 events:trusted 权限的密钥。",
  },
  "tracking.guardedIdentifier": {
    en: "The {type} was left out: under a consent rule, replacing an identifier, or adding one to a user who has consented, takes a key with the scope events:trusted.",
    zh: "已忽略 {type}：设有同意规则时，替换标识或为已同意的用户添加标识，需要带有 events:trusted 权限的密钥。",
  },
  "tracking.consentEvent": {
    en: "This event could give consent, which takes a key with the scope events:trusted.",
    zh: "此事件可能构成同意，需要带有 events:trusted 权限的密钥。",
  },
  "tracking.anonymousConsent": {
    en: "An event that could give consent must have a userId.",
    zh: "可能构成同意的事件必须带有 userId。",
  },
  "tracking.computedTrait": {
    en: "The trait “{trait}” was left out: its tag is derived, worked out by Corral, or has dimensions.",
    zh: "已忽略用户属性“{trait}”：对应的标签是衍生标签、行为标签或带有维度。",
  },
  "tracking.tooManyTags": {
    en: "The trait “{trait}” was left out: past {limit, number} tags, tracking creates no more.",
    zh: "已忽略用户属性“{trait}”：标签超过 {limit, number} 个后，上报不再创建新标签。",
  },
} as const satisfies NoticeTexts;
