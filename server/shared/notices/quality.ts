import type { NoticeTexts } from "./types";

const UNIT = {
  en: "{unit, select, rows {rows} users {users} other {values}}",
  zh: "{unit, select, rows {行} users {位用户} other {个取值}}",
};
const PLACE = {
  en: "{column, select, value {“{name}”} other {“{column}” in “{name}”}}",
  zh: "{column, select, value {“{name}”} other {“{name}”的“{column}”}}",
};
const SOME = {
  en: `{failing, number} of {total, number} ${UNIT.en}`,
  zh: `{total, number} ${UNIT.zh}中有 {failing, number} ${UNIT.zh}`,
};
const PERCENT = "{share, number, ::percent .#}";

/** One text for every kind of finding, so that a notice which quotes it is translated whole. */
const FINDING = {
  en: `{finding, select,
    complete {${PLACE.en} is empty for ${SOME.en}.}
    unique {${PLACE.en} is repeated for ${SOME.en}.}
    range {${PLACE.en} is out of range for ${SOME.en}.}
    pattern {${PLACE.en} does not match the pattern for ${SOME.en}.}
    allowed {${PLACE.en} is not an allowed value for ${SOME.en}.}
    lookup {${PLACE.en} is not in the lookup table for ${SOME.en}.}
    users {${PLACE.en} is not a known user for ${SOME.en}.}
    consistent {“{name}” comes to {found}, and its origin to {expected}.}
    fresh {The newest data in “{name}” is {minutes, plural, one {# minute} other {# minutes}} old.}
    undated {“{name}” has no data with a date.}
    volume {“{name}” goes from {before, number} to {after, number} ${UNIT.en}.}
    first {“{name}” has {after, number} ${UNIT.en}, and nothing to be compared with.}
    distribution {The distribution of ${PLACE.en} shifts by ${PERCENT}.}
    sql {The query on “{name}” returns {failing, plural, one {# row} other {# rows}}.}
    other {A rule on “{name}” could not be checked. {reason}}}`,
  zh: `{finding, select,
    complete {${PLACE.zh}：${SOME.zh}为空。}
    unique {${PLACE.zh}：${SOME.zh}重复。}
    range {${PLACE.zh}：${SOME.zh}超出范围。}
    pattern {${PLACE.zh}：${SOME.zh}不符合格式。}
    allowed {${PLACE.zh}：${SOME.zh}不在允许的取值内。}
    lookup {${PLACE.zh}：${SOME.zh}不在维表中。}
    users {${PLACE.zh}：${SOME.zh}不是已知用户。}
    consistent {“{name}”的结果为 {found}，源端为 {expected}。}
    fresh {“{name}”最新的数据是 {minutes, number} 分钟前的。}
    undated {“{name}”没有带日期的数据。}
    volume {“{name}”从 {before, number} ${UNIT.zh}变为 {after, number} ${UNIT.zh}。}
    first {“{name}”有 {after, number} ${UNIT.zh}，没有可供比较的数据。}
    distribution {${PLACE.zh}的分布偏移了 ${PERCENT}。}
    sql {对“{name}”的查询返回了 {failing, number} 行。}
    other {无法检查“{name}”的一条规则。{reason}}}`,
};

export const qualityNotices = {
  "quality.found": FINDING,
  "quality.blocked": {
    status: 409,
    en: `A quality rule held this load, so the earlier data keeps serving, less any withdrawals of consent. ${FINDING.en}{others, plural, =0 {} one { One more check failed.} other { # more checks failed.}}`,
    zh: `质量规则拦截了本次加载，仍在使用之前的数据（其中的撤回同意仍会生效）。${FINDING.zh}{others, plural, =0 {} other {另有 # 项检查未通过。}}`,
  },
  "quality.checking": {
    en: "Checking the quality of “{name}”",
    zh: "正在检查“{name}”的质量",
  },
  "quality.ruleNotFound": {
    status: 404,
    en: "There is no quality rule “{id}”.",
    zh: "不存在质量规则“{id}”。",
  },
  "quality.holdNotFound": {
    status: 404,
    en: "That load is no longer held. It was published or given up, or a later one took its place.",
    zh: "该加载已不再被拦截：它已发布、已放弃，或已被之后的加载取代。",
  },
  "quality.noRows": {
    status: 404,
    en: "No failing rows are kept for that result. Only the latest keep theirs, and an erasure removes them.",
    zh: "该结果没有保留问题行。只有最近的结果会保留，且删除用户后会清除。",
  },
  "quality.oneTarget": {
    en: "Give either a tag or a source.",
    zh: "请指定一个标签或一个数据源。",
  },
  "quality.tooManyRules": {
    en: "There may be {limit, number} quality rules.",
    zh: "质量规则最多 {limit, number} 条。",
  },
  "quality.builtIn": {
    status: 409,
    en: "A built-in rule can be adjusted or turned off, but not removed or given another test.",
    zh: "内置规则可以调整或停用，但不能删除或改为其他检查。",
  },
  "quality.unfit": {
    en: `{why, select,
      derived {“{name}” is derived, so it has no loads. Put the rule on the tags that it is built on.}
      dimensions {“{name}” has dimensions, so only its completeness, volume and last load can be checked.}
      secret {SQL may not read “{name}”, which is restricted or has no column that is free of identifiers.}
      bounds {Give a lower bound, an upper bound or both, of one kind and in that order.}
      change {Give a fall, a rise or both.}
      numbers {“{name}” does not hold numbers.}
      dates {“{name}” does not hold dates.}
      noCopy {Corral keeps no copy of a warehouse table to compare with. Put the rule on its tag.}
      drift {A rule on drift compares a load with the one before, so it runs only with a load.}
      age {A load that has not come cannot be blocked, so this rule can only warn.}
      other {“{name}” has not been loaded yet.}}`,
    zh: `{why, select,
      derived {“{name}”是衍生标签，没有加载过程。请把规则设在它所依赖的标签上。}
      dimensions {“{name}”带有维度，只能检查完整性、数据量和最近加载时间。}
      secret {SQL 不能读取“{name}”：它受限，或没有不含标识符的列。}
      bounds {请给出下限、上限或两者，且类型一致、下限不大于上限。}
      change {请给出降幅、增幅或两者。}
      numbers {“{name}”的取值不是数字。}
      dates {“{name}”的取值不是日期。}
      noCopy {Corral 不保留数仓表的副本，无法比较。请把规则设在对应的标签上。}
      drift {波动类规则比较前后两次加载，因此只在加载时运行。}
      age {尚未到来的加载无法拦截，因此该规则只能告警。}
      other {“{name}”尚未加载。}}`,
  },
  "quality.badPattern": {
    en: "“{pattern}” is not a regular expression that RE2 can read.",
    zh: "“{pattern}”不是 RE2 能识别的正则表达式。",
  },
  "quality.unknownLookup": {
    en: "There is no loaded lookup table “{table}”.",
    zh: "不存在已加载的维表“{table}”。",
  },
  "quality.noNumber": {
    en: "The query on “{connection}” gave no number{slow, select, 1 { in time} other {}}.",
    zh: "对“{connection}”的查询{slow, select, 1 {未能及时} other {没有}}返回数字。",
  },
  "quality.stillRunning": {
    status: 409,
    en: "That load, or a later one, is still under way.",
    zh: "该加载或之后的加载仍在进行中。",
  },
  "quality.streamHeld": {
    status: 409,
    en: "A stream's changes cannot be given up. Mend the rows at their origin, override, or change the rule.",
    zh: "实时变更无法放弃。请在源端修正数据、强制发布，或修改规则。",
  },
  "quality.holdReplaced": {
    status: 409,
    en: "A later load, “{name}”, has been held in place of the one that you saw. Look at its failures first.",
    zh: "较新的加载“{name}”已取代你看到的那次被拦截的加载。请先查看它的问题。",
  },
} as const satisfies NoticeTexts;
