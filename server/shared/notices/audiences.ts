import type { NoticeTexts } from "./types";

export const audienceNotices = {
  "audience.inDelivery": {
    status: 409,
    en: "“{name}” belongs to the delivery “{delivery}”. Delete that first.",
    zh: "“{name}”属于投放“{delivery}”，请先删除该投放。",
  },
  "audience.isArm": {
    status: 409,
    en: "“{name}” is an arm, so only its delivery changes its members. Duplicate it to get a list of your own.",
    zh: "“{name}”是一个分组，其成员只能由所属投放更改。如需自己的名单，请复制该人群。",
  },
  "audience.locked": {
    status: 409,
    en: "“{name}” is locked. {hasOwner, select, yes {Its owner, {owner}, or an admin} other {An admin}} can unlock it.",
    zh: "“{name}”已锁定，{hasOwner, select, yes {其负责人 {owner} 或管理员} other {管理员}}可以解锁。",
  },
  "audience.lockedDependant": {
    status: 409,
    en: "This would change the locked audience “{name}”, which is built on it. {hasOwner, select, yes {Its owner, {owner}, or an admin} other {An admin}} can unlock that.",
    zh: "已锁定的人群“{name}”依赖于此，这项更改会改变该人群。{hasOwner, select, yes {其负责人 {owner} 或管理员} other {管理员}}可以解锁。",
  },
  "audience.hiddenLockedDependant": {
    status: 409,
    en: "This would change a locked audience that is built on it, and that you may not see. An admin can unlock that.",
    zh: "有一个你无权查看的已锁定人群依赖于此，这项更改会改变该人群。管理员可以解锁。",
  },
  "audience.notYoursToLock": {
    status: 403,
    en: "Only the owner of “{name}” or an admin can lock or unlock it.",
    zh: "只有“{name}”的负责人或管理员才能锁定或解锁该人群。",
  },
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
    en: "“{name}” cannot be deleted while it is used by {dependants}.",
    zh: "“{name}”正被 {count} 个人群或衍生标签使用，无法删除：{dependants}。",
  },
  "audience.noVersion": {
    status: 404,
    en: "“{name}” has no version {version}.",
    zh: "“{name}”没有第 {version} 版。",
  },
  "audience.tooManyLabels": {
    en: "An audience can have at most {limit} labels.",
    zh: "一个人群最多可有 {limit} 个分组标记。",
  },
  "audience.unknownOwner": {
    en: "The owner must be an active account.",
    zh: "负责人必须是未停用的账号。",
  },
  "list.exists": {
    status: 409,
    en: "“{name}” already exists. Choose whether to append to it or replace it (--append or --replace; `mode` in the API).",
    zh: "“{name}”已存在。请选择追加还是替换（--append 或 --replace；API 中为 `mode`）。",
  },
  "list.appendToRule": {
    en: "“{name}” is defined by a rule, so nothing can be appended to it. Upload the list under another name, and join the two with a union.",
    zh: "“{name}”由规则定义，无法追加。请用其他名称上传名单，再用并集合并。",
  },
  "list.whichColumn": {
    en: "The file has several columns: {columns}. Name the one with the IDs (--id; `id` in the API).",
    zh: "文件包含多列：{columns}。请指定 ID 所在的列（--id；API 中为 `id`）。",
  },
  "list.noIdentifiers": {
    en: "No user has an identifier of the type “{type}”, so nothing could match.",
    zh: "没有任何用户带有“{type}”类型的标识，无法匹配。",
  },
  "list.noEntries": {
    en: "The file has no entries.",
    zh: "文件中没有任何条目。",
  },
  "list.noUnmatched": {
    status: 404,
    en: "There are no unmatched entries to download. They are kept for 7 days.",
    zh: "没有可下载的未匹配条目。未匹配条目仅保留 7 天。",
  },
  "list.reading": {
    en: "Reading the list",
    zh: "正在读取名单",
  },
  "list.matching": {
    en: "Matching entries to users",
    zh: "正在匹配用户",
  },
  "list.saving": {
    en: "Saving the members",
    zh: "正在保存成员",
  },
  "list.heading": {
    en: "The first line, “{text}”, was read as a heading.",
    zh: "第一行“{text}”已作为表头处理。",
  },
  "list.nothingMatched": {
    en: "No entry matched. Check the ID type.",
    zh: "没有任何条目匹配成功，请检查 ID 类型。",
  },
  "list.emptyReplacement": {
    en: "{rows, plural, one {The entry matches no user} other {None of the # entries matches a user}} as the type “{idType}”, so “{name}” was left as it is. Check the file and the ID type (--id-type).",
    zh: "按“{idType}”类型，{rows, number} 个条目均未匹配到用户，因此“{name}”保持不变。请检查文件和 ID 类型（--id-type）。",
  },
  "list.roundedEntries": {
    en: "{count, plural, one {# entry looks} other {# entries look}} like 1.23E+17: a spreadsheet rounded the digits away. Export the column as text.",
    zh: "{count} 个条目形如 1.23E+17，数字已被电子表格舍入。请将该列按文本格式导出。",
  },
  "list.unreadablePhones": {
    en: "{count, plural, one {# entry} other {# entries}} could not be read as a phone number. For numbers without a country code, choose a country.",
    zh: "{count} 个条目无法识别为电话号码。若号码不带国家代码，请选择国家或地区。",
  },
  "graph.noValues": { en: "Choose at least one value", zh: "请至少选择一个值" },
  "graph.noBounds": { en: "Set a lower or upper limit", zh: "请设置下限或上限" },
  "graph.noText": { en: "Type the text to look for", zh: "请输入要查找的文本" },
  "graph.noTag": { en: "Choose a tag", zh: "请选择标签" },
  "graph.noSize": { en: "Say how many", zh: "请设置人数" },
  "graph.noSteps": { en: "Add a step", zh: "请添加步骤" },
  "graph.noDimension": { en: "Choose the {dimension}", zh: "请选择 {dimension}" },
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
