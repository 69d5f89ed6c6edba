import type { NoticeTexts } from "./types";

export const tagNotices = {
  "tag.notFound": { status: 404, en: "There is no tag “{tag}”.", zh: "不存在标签“{tag}”。" },
  "tag.notOrdered": {
    en: "“{tag}” is not a number or date tag.",
    zh: "“{tag}”不是数值或日期标签。",
  },
  "tag.inUse": {
    status: 409,
    en: "The kind of “{tag}” cannot change while it is used by {dependants}.",
    zh: "“{tag}”正被使用，不能更改其类型。使用方：{dependants}。",
  },
  "tag.deleteInUse": {
    status: 409,
    en: "“{tag}” cannot be deleted while it is used by {dependants}. Retire it instead, or take it out of their rules.",
    zh: "“{tag}”正被使用，无法删除。使用方：{dependants}。可以将其停用，或先从这些规则中移除。",
  },
  "tag.draftInUse": {
    status: 409,
    en: "“{tag}” cannot become a draft while it is used by {dependants}. Retire it instead.",
    zh: "“{tag}”正被使用，不能改为草稿，可以将其停用。使用方：{dependants}。",
  },
  "tag.valueInUse": {
    status: 409,
    en: "The value “{value}” cannot be removed or renamed while it is used by {dependants}. A label changes how it is shown.",
    zh: "取值“{value}”正被使用，不能删除或改名，可以改用显示名称。使用方：{dependants}。",
  },
  "tag.undefinedValue": {
    en: "The derived tag “{tag}” has no value “{value}”. It may have been renamed or removed; use one of its present values.",
    zh: "衍生标签“{tag}”没有取值“{value}”，该取值可能已被改名或删除，请改用现有取值。",
  },
  "tag.needsConfirmation": {
    status: 409,
    en: "This may change who is in {dependants}. Confirm to go ahead.",
    zh: "此操作可能改变以下人群或衍生标签的成员：{dependants}。确认后才会生效。",
  },
  "tag.keyTaken": {
    status: 409,
    en: "The key “{tag}” is not available. Choose another.",
    zh: "键“{tag}”不可用，请换一个。",
  },
  "tag.notActive": {
    en: "“{tag}” is {state, select, draft {a draft} other {retired}}, so it cannot be added to a saved rule.",
    zh: "“{tag}”{state, select, draft {还是草稿} other {已停用}}，不能加入要保存的规则。",
  },
  "tag.inactive": {
    en: "“{tag}” is {state, select, draft {a draft. It can be tried, but not saved in a rule} other {retired. It still counts, but its values may be out of date}}.",
    zh: "“{tag}”{state, select, draft {还是草稿，可以试算，但不能保存到规则中} other {已停用，仍参与计算，但取值可能已过时}}。",
  },
  "tag.badBins": {
    en: "Bin edges must be {kind, select, date {dates such as 2024-01-31} other {numbers}} in ascending order, and “{edge}” is not.",
    zh: "分箱边界必须是从小到大排列的{kind, select, date {日期（如 2024-01-31）} other {数值}}，“{edge}”不符合。",
  },
  "tag.impossibleValue": {
    en: "“{value}” cannot be a value of “{tag}”.",
    zh: "“{value}”不可能是“{tag}”的取值。",
  },
  "tag.notMergeable": {
    en: "Only an imported choice tag has values to merge, and “{tag}” is not one.",
    zh: "只有导入的选项类标签可以合并取值，“{tag}”不是。",
  },
  "tag.alreadyMerged": {
    en: "“{value}” is already merged into “{into}”. Merge into that instead.",
    zh: "“{value}”已合并到“{into}”，请改为合并到后者。",
  },
  "tag.orderNotChoice": {
    en: "“{tag}” is not a choice, so its values have an order of their own.",
    zh: "“{tag}”不是选项类标签，其取值已有固定顺序。",
  },
  "tag.orderRepeats": {
    en: "The order has “{value}” twice.",
    zh: "顺序中“{value}”出现了两次。",
  },
  "tag.tooMany": {
    en: "A tag can have at most {limit, number} {what, select, labels {labels} merges {groups of merged values} other {merged values}}.",
    zh: "一个标签最多有 {limit, number} {what, select, labels {个显示名称} merges {组合并的取值} other {个被合并的取值}}。",
  },
  "tag.repeatedValue": {
    en: "The value “{value}” is defined twice.",
    zh: "取值“{value}”重复定义。",
  },
  "tag.badRule": {
    en: "In the rule for “{value}”: {reason}",
    zh: "取值“{value}”的规则有误：{reason}",
  },
  "tag.notDerived": {
    en: "“{tag}” is imported, so it has no rules.",
    zh: "“{tag}”是导入的标签，没有规则。",
  },
  "tag.derivedColumn": {
    en: "“{tag}” is a derived tag: rules set its values, so it cannot be imported. Skip the column or rename it.",
    zh: "“{tag}”是衍生标签，取值由规则决定，不能导入。请跳过该列或改名。",
  },
  "tag.notRetypable": {
    en: "“{tag}” {reason, select, derived {is derived, so it is always a choice} multiple {has several values a user, which only a choice can} same {is already of that kind} other {has no values to convert. Delete it and import it again}}.",
    zh: "“{tag}”{reason, select, derived {是衍生标签，只能是选项类型} multiple {是多选标签，不能转换为其他类型} same {已经是该类型} other {没有可转换的取值，请删除后重新导入}}。",
  },
  "tag.valuesDoNotFit": {
    en: "{users, plural, one {# user has a value} other {# users have values}} that the new kind cannot hold, such as “{value}”. Nothing was changed.",
    zh: "有 {users, number} 个用户的取值不符合新类型，例如“{value}”。标签未作任何更改。",
  },
  "tag.changedMeanwhile": {
    status: 409,
    en: "“{tag}” was loaded again in the meantime. Nothing was changed; try again.",
    zh: "“{tag}”在此期间被重新导入。标签未作任何更改，请重试。",
  },
  "tag.readingValues": {
    en: "Reading the values of “{tag}”",
    zh: "正在读取“{tag}”的取值",
  },
  "rule.brokenTag": {
    en: "Node {node} uses the derived tag “{tag}”, whose rules no longer work: {reason}",
    zh: "节点 {node} 使用的衍生标签“{tag}”的规则已失效：{reason}",
  },
  "identifier.typeTaken": {
    status: 409,
    en: "There is already an identifier type “{type}”.",
    zh: "标识类型“{type}”已存在。",
  },
  "identifier.unknownType": {
    en: "“{type}” is not an identifier type. The types are {known}.",
    zh: "“{type}”不是已知的标识类型。可用类型：{known}。",
  },
} as const satisfies NoticeTexts;
