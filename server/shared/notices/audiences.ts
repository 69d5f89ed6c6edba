import type { NoticeTexts } from "./types";

export const audienceNotices = {
  "audience.notFound": {
    status: 404,
    en: "There is no audience “{audience}”.",
    zh: "人群“{audience}”不存在。",
  },
  "audience.nameTaken": {
    status: 409,
    en: "Another audience is already named “{name}”. Choose a different name.",
    zh: "已有名为“{name}”的人群，请换一个名称。",
  },
  "audience.nameLikeId": {
    en: "“{name}” looks like the ID of an audience, so it cannot be a name.",
    zh: "“{name}”与人群 ID 的格式相同，不能用作名称。",
  },
  "audience.conflict": {
    status: 409,
    en: "{author} saved version {version} of “{name}” while you were editing version {expected}. Nothing was overwritten.",
    zh: "你在编辑“{name}”的第 {expected} 版时，{author} 已保存了第 {version} 版。没有内容被覆盖。",
  },
  "audience.inUse": {
    status: 409,
    en: "“{name}” cannot be deleted while {count, plural, one {this audience uses} other {these audiences use}} it: {dependants}.",
    zh: "“{name}”正被 {count} 个人群使用，无法删除：{dependants}。",
  },
  "graph.noValues": { en: "Choose at least one value", zh: "请至少选择一个值" },
  "graph.noBounds": { en: "Set a lower or upper limit", zh: "请设置下限或上限" },
  "graph.noInputs": { en: "Connect an input", zh: "请连接输入" },
  "graph.emptyResult": { en: "Connect a condition", zh: "请连接一个条件" },
  "graph.allOff": { en: "Every condition is switched off", zh: "所有条件都已停用" },
  "graph.tooFewInputs": {
    en: "Needs {count} or more inputs",
    zh: "至少需要 {count} 个输入",
  },
  "graph.tooManyInputs": {
    en: "Takes one input to keep: join them with an operator first",
    zh: "只能保留一个输入，请先用运算合并",
  },
  "graph.nothingKept": { en: "Connect who to keep", zh: "请连接要保留的用户" },
  "graph.nothingExcluded": { en: "Connect who to exclude", zh: "请连接要排除的用户" },
  "graph.cycle": {
    en: "In a cycle: remove one of its connections",
    zh: "形成了循环，请删除其中一条连线",
  },
  "graph.tooLarge": {
    en: "More than {limit, number} nodes, counting a shared node each time it is used",
    zh: "节点超过 {limit, number} 个（共用节点按使用次数计）",
  },
  "graph.tooDeep": {
    en: "Nested more than {limit, number} deep",
    zh: "嵌套超过 {limit, number} 层",
  },
  "graph.tooManyValues": {
    en: "More than {limit, number} values",
    zh: "取值超过 {limit, number} 个",
  },
  "graph.notCounted": {
    en: "Not counted: the canvas is too large. Remove nodes that the result does not use",
    zh: "画布过大，未计算此节点。请删除结果未用到的节点",
  },
} as const satisfies NoticeTexts;
