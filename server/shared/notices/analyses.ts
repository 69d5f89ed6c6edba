import type { NoticeTexts } from "./types";

export const analysisNotices = {
  "analysis.breakdownCut": {
    en: "The breakdown shows only the commonest values.",
    zh: "细分只显示最常见的几个取值。",
  },
  "analysis.tooManyPeriods": {
    en: "That is more than {limit, number} periods. Choose fewer days or a longer interval.",
    zh: "周期数超过了 {limit, number} 个。请缩短日期范围，或选择更长的周期。",
  },
  "analysis.quietSince": {
    en: "Only the first {limit, number} periods are listed. There are no such events from {day} until today. If your data simply ends, end the dates there too.",
    zh: "只列出了前 {limit, number} 个周期。从 {day} 至今没有此类事件。如果只是数据到此为止，请将结束日期也设在那里。",
  },
  "analysis.noSum": {
    en: "To rank by a sum, name the property to add up.",
    zh: "按总和排序时，请指定要求和的属性。",
  },
  "analysis.noSuchCell": {
    en: "The analysis has no such series, step or cell.",
    zh: "该分析中没有这个系列、步骤或单元格。",
  },
  "analysis.saving": { en: "Finding the users", zh: "正在查找用户" },
  "lift.needsDelivery": {
    en: "Only a delivery knows when each user entered. Compare its arms, or give the outcome as a rule with fixed dates.",
    zh: "只有投放才记录每位用户的进入时间。请比较投放的分组，或改用带固定日期的规则作为结果。",
  },
  "lift.stillOpen": {
    en: "{users, plural, one {# user} other {# users}} entered less than {days, plural, one {# day} other {# days}} ago, so the rates may still rise.",
    zh: "有 {users, number} 位用户进入不足 {days, number} 天，转化率可能还会上升。",
  },
  "behaviour.notFound": {
    status: 404,
    en: "“{tag}” is not a behaviour tag.",
    zh: "“{tag}”不是行为标签。",
  },
  "behaviour.gone": { en: "The behaviour tag has been deleted.", zh: "该行为标签已被删除。" },
  "behaviour.property": {
    en: "The aggregate “{aggregate}” {isNeeded, select, 1 {needs a} other {takes no}} property.",
    zh: "聚合方式“{aggregate}”{isNeeded, select, 1 {需要} other {不需要}}指定属性。",
  },
  "behaviour.noScore": {
    en: "Only numbers can be scored, and “{aggregate}” gives a {kind, select, date {date} other {choice}}.",
    zh: "只有数值可以评分，而“{aggregate}”的结果是{kind, select, date {日期} other {选项}}。",
  },
  "behaviour.percentile": {
    en: "The aggregate “percentile” needs a percentile from 1 to 99, and no other takes one.",
    zh: "聚合方式“percentile”需要指定 1 到 99 的百分位，其他聚合方式不需要。",
  },
  "behaviour.notNumbers": {
    en: "The column “{column}” of “{table}” holds no numbers, which “{aggregate}” needs.",
    zh: "“{table}”的“{column}”列不是数值，而“{aggregate}”需要数值。",
  },
  "behaviour.windowInUse": {
    status: 409,
    en: "The window “{window}” cannot be taken away while the formula of {dependants} reads it.",
    zh: "{dependants} 的公式正在读取时间窗口“{window}”，不能将其移除。",
  },
  "behaviour.repeated": {
    en: "“{name}” is there twice among the windows and dimensions.",
    zh: "“{name}”在时间窗口和维度中出现了两次。",
  },
  "behaviour.counting": { en: "Going through the events", zh: "正在统计事件" },
  "tag.behaviourColumn": {
    en: "“{tag}” is worked out from events, so nothing can be imported into it. Rename or skip the column.",
    zh: "“{tag}”由事件计算得出，不能导入数据。请重命名或跳过该列。",
  },
  "tag.dimensionChange": {
    en: "The dimensions of “{tag}” are {dimensions, select, none {none} other {{dimensions}}}, and the file's differ. Import with the same, or replace the tag.",
    zh: "“{tag}”{dimensions, select, none {没有维度} other {的维度是 {dimensions}}}，与文件不一致。请使用相同的维度导入，或替换该标签。",
  },
  "tag.dimensionCount": {
    en: "“{tag}” has {dimensions, select, none {no dimensions} other {the dimensions {dimensions}. Give a value for each, in that order}}.",
    zh: "“{tag}”{dimensions, select, none {没有维度} other {的维度是 {dimensions}，请按此顺序各提供一个取值}}。",
  },
  "tag.hasDimensions": {
    en: "“{tag}” has dimensions, so a user has no one value of it. Use it in a rule, or define a derived tag on one combination.",
    zh: "“{tag}”带有维度，用户没有唯一的取值。请在规则中使用它，或基于某个维度组合定义衍生标签。",
  },
} as const satisfies NoticeTexts;
