import type { NoticeTexts } from "./types";

const KIND = {
  en: "select, number {a number} date {a date} boolean {a yes or no} other {a choice}",
  zh: "select, number {数值} date {日期} boolean {是或否} other {选项}",
};

/** Of formula tags, metrics' tags and RFM. An editor marks a notice's `word`, at `at` if it has that. */
export const formulaNotices = {
  "formula.syntax": {
    en: "{problem, select, quote {A quotation mark is not closed.} name {Put a name such as “{word}” between backticks (`).} other {The formula cannot go on with “{word}” here.}}",
    zh: "{problem, select, quote {有一个引号没有闭合。} name {“{word}”这样的名称需要用反引号（`）括起来。} other {公式在“{word}”处无法继续解析。}}",
  },
  "formula.unfinished": {
    en: "The formula is not finished: something is missing at its end, or its brackets do not pair up.",
    zh: "公式不完整：末尾缺少内容，或括号不配对。",
  },
  "formula.strayWord": {
    en: "“{word}” follows what is already whole. Put an operator before it, or a key with spaces between backticks (`).",
    zh: "“{word}”前面的表达式已经完整。请在它前面加上运算符；带空格的标签键请用反引号（`）括起来。",
  },
  "formula.needsQuotes": {
    en: "{word} would be read as a number. Put a date or a code in single quotes, and write a number without leading zeros.",
    zh: "{word} 会被当作数值。日期或编码请用单引号括起来，数值请不要带前导零。",
  },
  "formula.isList": {
    en: "“{word}” is a list of values. To ask for one, write has({word}, …), and for any of several, hasAny({word}, […]).",
    zh: "“{word}”是多选标签。判断是否含某个取值请写 has({word}, …)，判断是否含其中任意一个请写 hasAny({word}, […])。",
  },
  "formula.narrow": {
    en: "“{word}” gives a wrong result outside a small range, such as before 1970. Use toDate, toInt64 or dateDiff instead.",
    zh: "“{word}”超出较小的范围（例如 1970 年之前）就会得出错误的结果。请改用 toDate、toInt64 或 dateDiff。",
  },
  "formula.notByOrder": {
    en: "The values of “{word}” have an order, but < and > would go by the alphabet. List the values that you mean with IN.",
    zh: "“{word}”的取值设有顺序，但 < 和 > 只按字母顺序比较。请用 IN 列出所需的取值。",
  },
  "formula.notOne": {
    en: "A formula is one expression, such as spend / orders, with no list and no clause after it.",
    zh: "公式只能是一个表达式，例如 spend / orders，后面不能再有列表或子句。",
  },
  "formula.notAllowed": {
    en: "A formula cannot have {what}. It is made of tags, constants, operators and functions.",
    zh: "公式中不能使用 {what}。公式由标签、常量、运算符和函数组成。",
  },
  "formula.notPerUser": {
    en: "{word}() would make a user’s value depend on more than their own tags and the date. For the higher or lower of two values, use greatest() or least().",
    zh: "{word}() 会使用户的取值依赖于其自身标签和日期以外的内容。要取两个值中较大或较小的一个，请使用 greatest() 或 least()。",
  },
  "formula.unknownFunction": {
    en: "There is no function “{word}”. Most names must be in the right case, as dateDiff is.",
    zh: "没有名为“{word}”的函数。多数函数名区分大小写，例如 dateDiff。",
  },
  "formula.unknownTag": {
    en: "There is no tag with the key “{word}”. If it is meant as text, put it in single quotes.",
    zh: "没有键为“{word}”的标签。如果它是一段文本，请用单引号括起来。",
  },
  "formula.needsDimensions": {
    en: "“{word}” has dimensions, so give a value of each in quotes: {example}.",
    zh: "“{word}”带有维度，请为每个维度提供一个带引号的取值：{example}。",
  },
  "formula.unknownWindow": {
    en: "“{tag}” has no window “{word}”. It has {windows}.",
    zh: "“{tag}”没有时间窗口“{word}”，它的窗口是 {windows}。",
  },
  "formula.tooManyInputs": {
    en: "A formula can read up to {limit, number} tags. Work a part of it out in another formula tag.",
    zh: "一个公式最多读取 {limit, number} 个标签。请把其中一部分放到另一个公式标签中计算。",
  },
  "formula.tooComplex": {
    en: "The formula is nested too deeply: at most {limit, number} levels, and fewer where conditions lie within conditions. Work a part of it out in another formula tag.",
    zh: "公式嵌套过深：最多 {limit, number} 层，条件中再嵌套条件时更少。请把其中一部分放到另一个公式标签中计算。",
  },
  "formula.misfit": {
    en: "The parts of the formula do not fit together: {reason}",
    zh: "公式的各部分不匹配：{reason}",
  },
  "formula.noKind": {
    en: "A formula must give a number, a date, a text or a yes or no, and this gives {type}.",
    zh: "公式的结果必须是数值、日期、文本或是否，而它的结果是 {type}。",
  },
  "formula.wrongKind": {
    en: `The formula gives {found, ${KIND.en}}, and not {kind, ${KIND.en}}.`,
    zh: `公式的结果是{found, ${KIND.zh}}，而不是{kind, ${KIND.zh}}。`,
  },
  "formula.cycle": {
    en: "A tag cannot be worked out from itself, and this is a cycle: {chain}.",
    zh: "标签不能由其自身计算得出，而这里形成了循环：{chain}。",
  },
  "formula.failed": {
    en: "The formula failed on some user’s values ({reason}). To convert text, use a function that ends in OrNull, such as parseDateTimeOrNull.",
    zh: "公式在某位用户的取值上出错（{reason}）。转换文本时请使用以 OrNull 结尾的函数，例如 parseDateTimeOrNull。",
  },
  "formula.emptyInput": {
    en: "None of the users has a value of {input}.",
    zh: "这些用户都没有 {input} 的取值。",
  },
  "formula.unknownValue": {
    en: "None of the users has the value “{value}” of {input}.",
    zh: "这些用户中没有人的 {input} 取值为“{value}”。",
  },
  "formula.outOfRange": {
    en: "Some values of {input} count as missing, since a formula takes only {kind, select, date {dates from 1900 to 2299} other {numbers of up to 15 digits before the point}}.",
    zh: "{input} 的部分取值按缺失处理，因为公式只接受{kind, select, date { 1900 至 2299 年的日期} other {整数部分不超过 15 位的数值}}。",
  },
  "formula.behind": {
    en: "The formula tag “{tag}” is out of date and could not be refreshed, so the run would have chosen by old values. {reason}",
    zh: "公式标签“{tag}”已过时且无法刷新，继续运行会按旧的取值选人。{reason}",
  },
  "formula.working": { en: "Working the formula out", zh: "正在计算公式" },
  "recipe.notFound": {
    status: 404,
    en: "“{tag}” is not {source, select, formula {a formula tag} other {a metric’s tag}}.",
    zh: "“{tag}”不是{source, select, formula {公式标签} other {指标标签}}。",
  },
  "recipe.gone": { en: "The tag has been deleted.", zh: "该标签已被删除。" },
  "recipe.column": {
    en: "“{tag}” is worked out {source, select, formula {by a formula} other {from a metric}}, so nothing can be imported into it. Rename or skip the column.",
    zh: "“{tag}”由{source, select, formula {公式} other {指标}}计算得出，不能导入数据。请重命名或跳过该列。",
  },
  "recipe.asConsent": {
    en: "A consent rule cannot be built on “{tag}”, which is worked out after its inputs change and so would miss a withdrawal for a while. Name the tags or events that hold the consent.",
    zh: "同意规则不能基于“{tag}”：它在输入变化之后才重新计算，会在一段时间内漏掉撤回。请直接使用记录同意的标签或事件。",
  },
  "metric.inUse": {
    status: 409,
    en: "“{name}” cannot be deleted while it is the source of {dependants}.",
    zh: "“{name}”是 {dependants} 的来源，不能删除。",
  },
  "metricTag.notPerUser": {
    en: "“{name}” has no row for each user, so it cannot become a tag.",
    zh: "“{name}”不是按用户计算的指标，不能转为标签。",
  },
  "metricTag.badColumn": {
    en: "The column “{column}” is a map or a tuple, so it cannot become a tag.",
    zh: "“{column}”列是映射或元组，不能转为标签。",
  },
  "metricTag.kindChanged": {
    en: "The metric’s column “{column}” is now of another kind than the tag “{tag}”. Change the query back, or make a new tag.",
    zh: "指标的“{column}”列的类型已与标签“{tag}”不同。请改回查询，或新建一个标签。",
  },
  "metricTag.reading": { en: "Reading the metric’s rows", zh: "正在读取指标的结果" },
  "rfm.notFound": {
    status: 404,
    en: "“{tag}” does not hold the tiers of RFM.",
    zh: "“{tag}”不是 RFM 分层标签。",
  },
  "rfm.noAmounts": {
    en: "No event “{event}” has a number as its “{property}”, so every user would score alike. Choose the property that holds the amount.",
    zh: "没有任何“{event}”事件的“{property}”是数字，所有用户的得分都会相同。请选择记录金额的属性。",
  },
  "rfm.noProperty": {
    en: "No event “{event}” has the property “{property}”, so every user would score alike.",
    zh: "没有任何“{event}”事件带有属性“{property}”，所有用户的得分都会相同。",
  },
} as const satisfies NoticeTexts;
