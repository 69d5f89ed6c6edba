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
    en: "Node {node} has the unknown type “{type}”. The types are all, tag, range, has, audience, event, sequence, and, or, except, not and atLeast.",
    zh: "节点 {node} 的类型“{type}”未知。可用类型：all、tag、range、has、audience、event、sequence、and、or、except、not、atLeast。",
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
    en: "“{tag}” is a date tag, and the bound {bound} is not a date (node {node}). Write it as 2024-03-05, or use daysAgo.",
    zh: "“{tag}”是日期标签，而边界 {bound} 不是日期（节点 {node}）。请写成 2024-03-05，或使用 daysAgo。",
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
    en: "The behaviour tag “{tag}” has not been worked out yet{node, select, query {} other { (node {node})}}. Wait for its first refresh.",
    zh: "行为标签“{tag}”尚未计算{node, select, query {} other {（节点 {node}）}}，请等待首次刷新完成。",
  },
  "rule.unknownValues": {
    en: "Nobody has {values}{more, plural, =0 {} other { and # more}} for the tag “{tag}”.",
    zh: "标签“{tag}”中没有用户的取值为 {values}{more, plural, =0 {} other { 等另外 # 个}}。",
  },
} as const satisfies NoticeTexts;
