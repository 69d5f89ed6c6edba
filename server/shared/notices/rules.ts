import type { NoticeTexts } from "./types";

export const ruleNotices = {
  "rule.malformed": {
    en: "Node {node} is not valid RuleContent. {reason}",
    zh: "节点 {node} 不是有效的 RuleContent。{reason}",
  },
  "rule.unknownField": {
    en: "Node {node} has an unknown field: {field}.",
    zh: "节点 {node} 含有未知字段：{field}。",
  },
  "rule.missingField": {
    en: "Node {node} needs the field “{field}”.",
    zh: "节点 {node} 缺少字段“{field}”。",
  },
  "rule.unknownType": {
    en: "Node {node} has the unknown type “{type}”. The types are all, tag, range, has, text, anniversary, identifier, audience, event, sequence, and, or, except, not, atLeast, top, draw and sharing.",
    zh: "节点 {node} 的类型“{type}”未知。可用类型：all、tag、range、has、text、anniversary、identifier、audience、event、sequence、and、or、except、not、atLeast、top、draw、sharing。",
  },
  "rule.duplicateId": {
    en: "Two different nodes have the id “{node}”. Give each its own.",
    zh: "两个不同的节点使用了同一个 id“{node}”，请分别设置。",
  },
  "rule.tooDeep": {
    en: "The rule is nested more than {limit, number} levels deep.",
    zh: "规则嵌套超过了 {limit, number} 层。",
  },
  "rule.tooManyNodes": {
    en: "The rule has more than {limit, number} nodes.",
    zh: "规则的节点超过了 {limit, number} 个。",
  },
  "rule.tooManyValues": {
    en: "The rule lists more than {limit, number} values.",
    zh: "规则列出的取值超过了 {limit, number} 个。",
  },
  "rule.unknownTag": {
    en: "There is no tag “{tag}” (node {node}).",
    zh: "不存在标签“{tag}”（节点 {node}）。",
  },
  "rule.unknownDimension": {
    en: "The tag “{tag}” has no dimension “{dimension}” (node {node}).",
    zh: "标签“{tag}”没有维度“{dimension}”（节点 {node}）。",
  },
  "rule.unknownAudience": {
    en: "There is no audience “{audience}” (node {node}).",
    zh: "不存在人群“{audience}”（节点 {node}）。",
  },
  "rule.brokenAudience": {
    en: "Node {node} uses the audience “{audience}”, whose rule no longer works: {reason}",
    zh: "节点 {node} 使用的人群“{audience}”的规则已失效：{reason}",
  },
  "rule.cycle": {
    en: "An audience or derived tag cannot use itself, and this is a cycle: {chain} (node {node}).",
    zh: "人群或衍生标签不能引用自身，这里出现了循环：{chain}（节点 {node}）。",
  },
  "rule.noChildren": {
    en: "The “{type}” at node {node} is empty. Give it at least one child.",
    zh: "节点 {node} 的“{type}”为空，请至少添加一个子节点。",
  },
  "rule.countTooHigh": {
    en: "Nobody can be in at least {count, number} of {children, number} sets (node {node}). Lower the count or add a child.",
    zh: "不可能在 {children, number} 个集合中至少满足 {count, number} 个（节点 {node}）。请调低数量或添加子节点。",
  },
  "rule.noValues": {
    en: "The condition on “{tag}” lists no values in “in” (node {node}).",
    zh: "“{tag}”的条件没有列出任何取值（节点 {node}）。",
  },
  "rule.noBound": {
    en: "The range on “{tag}” needs a bound: gt, gte, lt or lte (node {node}).",
    zh: "“{tag}”的范围至少需要一个边界：gt、gte、lt 或 lte（节点 {node}）。",
  },
  "rule.notOrdered": {
    en: "A range needs a number or date tag, and “{tag}” is neither (node {node}). List its values instead.",
    zh: "范围条件只适用于数值或日期标签，“{tag}”不是（节点 {node}）。请改为选择取值。",
  },
  "rule.notANumber": {
    en: "“{tag}” is a number tag, and the bound {bound} is not a number (node {node}).",
    zh: "“{tag}”是数值标签，而边界 {bound} 不是数值（节点 {node}）。",
  },
  "rule.notADate": {
    en: "“{tag}” is a date tag, and the bound {bound} is not a date (node {node}). Write it as 2024-03-05, or use daysAgo, daysAhead or startOf.",
    zh: "“{tag}”是日期标签，而边界 {bound} 不是日期（节点 {node}）。请写成 2024-03-05，或使用 daysAgo、daysAhead、startOf。",
  },
  "rule.tooManySearches": {
    en: "The rule has more than {limit, number} nodes that search or rank users: text, anniversary, identifier, top, draw and sharing.",
    zh: "规则中用于查找或排名的节点（text、anniversary、identifier、top、draw、sharing）超过了 {limit, number} 个。",
  },
  "rule.notText": {
    en: "Only a choice tag holds text, and “{tag}” is not one (node {node}). If its values are codes, change its kind to choice.",
    zh: "只有选项标签的取值是文本，“{tag}”不是（节点 {node}）。如果它的取值是编码，请把类型改为选项。",
  },
  "rule.oneTextTest": {
    en: "The text condition on “{tag}” needs exactly one of contains, startsWith and endsWith, with some text (node {node}).",
    zh: "“{tag}”的文本条件需要 contains、startsWith、endsWith 中的一项，且不能为空（节点 {node}）。",
  },
  "rule.noSuchText": {
    en: "Nobody has such a value of “{tag}”.",
    zh: "标签“{tag}”中没有用户有这样的取值。",
  },
  "rule.notDates": {
    en: "An anniversary needs a date tag, and “{tag}” is not one (node {node}).",
    zh: "周年日条件只适用于日期标签，“{tag}”不是（节点 {node}）。",
  },
  "rule.unknownIdentifierType": {
    en: "There is no identifier type “{type}” (node {node}).",
    zh: "不存在标识类型“{type}”（节点 {node}）。",
  },
  "rule.onlyForType": {
    en: "“{field}” applies only to the identifier type {type} (node {node}).",
    zh: "“{field}”只适用于 {type} 标识类型（节点 {node}）。",
  },
  "rule.emptyList": {
    en: "“{field}” lists nothing (node {node}). Leave it out to take any.",
    zh: "“{field}”为空（节点 {node}）。不限制时请省略。",
  },
  "rule.notADomain": {
    en: "“{domain}” is not a domain (node {node}). Write each as example.com.",
    zh: "“{domain}”不是域名（节点 {node}），请写成 example.com 的形式。",
  },
  "rule.notACountry": {
    en: "“{country}” is not the two-letter code of a country, such as DE or GB (node {node}).",
    zh: "“{country}”不是两位字母的国家或地区代码，如 CN、DE（节点 {node}）。",
  },
  "rule.noIdentifiers": {
    en: "No identifier of the type {type} has been imported.",
    zh: "尚未导入任何“{type}”标识。",
  },
  "rule.hashedIdentifiers": {
    en: "Identifiers that were imported as hashes show no domain or country, so they do not pass this test.",
    zh: "以哈希形式导入的标识无法判断域名或国家，因此不满足此条件。",
  },
  "rule.oneSize": {
    en: "Node {node} needs a size: either “count” or “percent”.",
    zh: "节点 {node} 需要指定规模：“count”或“percent”二选一。",
  },
  "rule.notRanked": {
    en: "Users are ranked by a tag with one number or date, and “{tag}” is not such a tag (node {node}).",
    zh: "排名需要单值的数值或日期标签，“{tag}”不是（节点 {node}）。",
  },
  "rule.notSingleChoice": {
    en: "Users are grouped by a choice tag with one value each, and “{tag}” is not such a tag (node {node}). If its values are codes, change its kind to choice.",
    zh: "分组需要单值的选项标签，“{tag}”不是（节点 {node}）。如果它的取值是编码，请把类型改为选项。",
  },
  "rule.notShared": {
    en: "“{tag}” has dimensions, so users have no one value of it to share (node {node}).",
    zh: "“{tag}”带有维度，用户没有可共有的唯一取值（节点 {node}）。",
  },
  "rule.roundedNumber": {
    en: "The value {value} has more digits than a JSON number keeps (node {node}). Put it in quotes.",
    zh: "取值 {value} 的位数超出了 JSON 数值的精度（节点 {node}），请加上引号。",
  },
  "rule.missingDimension": {
    en: "The tag “{tag}” has a value for each “{dimension}”. Say which one in “dimensions” (node {node}).",
    zh: "标签“{tag}”按“{dimension}”分别取值，请在“dimensions”中指定（节点 {node}）。",
  },
  "rule.unknownCombination": {
    en: "Nobody has a value of “{tag}” for “{combination}”.",
    zh: "标签“{tag}”在“{combination}”下没有任何用户的取值。",
  },
  "rule.unbuiltTag": {
    en: "The tag “{tag}” has not been worked out yet{node, select, query {} other { (node {node})}}. Wait for its first refresh.",
    zh: "标签“{tag}”尚未计算{node, select, query {} other {（节点 {node}）}}，请等待首次刷新完成。",
  },
  "rule.unknownValues": {
    en: "Nobody has {values}{more, plural, =0 {} other { and # more}} for the tag “{tag}”.",
    zh: "标签“{tag}”中没有用户的取值为 {values}{more, plural, =0 {} other { 等另外 # 个}}。",
  },
} as const satisfies NoticeTexts;
