import { IMPORT_LIMITS } from "../limits/imports";
import { fileNotices } from "./files";
import { matchNotices } from "./matching";
import type { NoticeTexts } from "./types";

const PROBLEM_EN = `{problem, select,
  tooFewCells {The row has fewer cells than the header}
  tooManyCells {The row has more cells than the header}
  noId {The user ID in “{column}” is missing}
  roundedId {A spreadsheet rounded the ID in “{column}”; export that column as text}
  lineBreakInId {The ID in “{column}” contains a line break}
  longId {The ID in “{column}” is longer than ${IMPORT_LIMITS.idBytes} bytes}
  erased {The user was erased, and cannot be imported again}
  unknownUser {There is no user with the ID in “{column}”}
  samePerson {A user cannot be merged into themselves}
  twoTargets {The user in “{column}” is sent to two different users}
  cycle {The rows lead from the user in “{column}” back to that user}
  tooLarge {It would make one user of more IDs than the limit allows}
  different {It would join users who are marked as different people}
  unmatched {No user has the identifier in “{column}”}
  ambiguous {Several users have the identifier in “{column}”, or it is a placeholder or blocked}
  placeholder {“{column}” holds a placeholder, which is nobody’s identifier}
  noIdentifier {“{column}” holds no identifier}
  noTag {The tag in “{column}” is missing}
  noDimension {The dimension in “{column}” is missing}
  noEvent {The event in “{column}” is missing}
  longEvent {The event in “{column}” is longer than 200 characters}
  notTime {“{column}” is not a time between 1970 and 2099}
  sameUser {Another row of the same user was rejected}
  notDigest {“{column}” is to hold hashes, and this cell is not one of that kind}
  notNumber {“{column}” holds numbers, and this cell is not one}
  notDate {“{column}” holds dates, and this cell is not one}
  notBoolean {“{column}” holds yes or no, and this cell is neither}
  other {The value in “{column}” is longer than ${IMPORT_LIMITS.valueBytes} bytes}}`;

const PROBLEM_ZH = `{problem, select,
  tooFewCells {该行的单元格少于表头}
  tooManyCells {该行的单元格多于表头}
  noId {“{column}”中缺少用户 ID}
  roundedId {“{column}”中的 ID 已被电子表格舍入，请将该列按文本导出}
  lineBreakInId {“{column}”中的 ID 含有换行}
  longId {“{column}”中的 ID 超过 ${IMPORT_LIMITS.idBytes} 字节}
  erased {该用户已被删除，不能再次导入}
  unknownUser {不存在“{column}”中的 ID 所指的用户}
  samePerson {不能将用户合并到其自身}
  twoTargets {“{column}”中的用户被合并到两个不同的用户}
  cycle {这些行从“{column}”中的用户出发，又回到了该用户}
  tooLarge {合并后一个用户的 ID 数将超过上限}
  different {这会合并已标记为不同人的用户}
  unmatched {没有用户拥有“{column}”中的标识}
  ambiguous {多个用户拥有“{column}”中的标识，或它是占位值、已被屏蔽}
  placeholder {“{column}”中是占位值，不属于任何用户}
  noIdentifier {“{column}”中没有标识}
  noTag {“{column}”中缺少标签}
  noDimension {“{column}”中缺少维度}
  noEvent {“{column}”中缺少事件名称}
  longEvent {“{column}”中的事件名称超过 200 个字符}
  notTime {“{column}”不是 1970 至 2099 年之间的时间}
  sameUser {同一用户的另一行被拒绝}
  notDigest {“{column}”应为哈希值，而该单元格不是这种哈希值}
  notNumber {“{column}”是数值列，而该单元格不是数值}
  notDate {“{column}”是日期列，而该单元格不是日期}
  notBoolean {“{column}”是“是/否”列，而该单元格两者都不是}
  other {“{column}”中的取值超过 ${IMPORT_LIMITS.valueBytes} 字节}}`;

export const importNotices = {
  ...fileNotices,
  ...matchNotices,
  "import.addAndReplace": {
    en: "An import can add to users' identifiers or replace everyone's, but not both.",
    zh: "导入可以追加用户的标识，也可以替换所有人的标识，但不能同时进行。",
  },
  "import.noIdentifierColumn": {
    en: "Name at least one column of identifiers.",
    zh: "请至少指定一个标识列。",
  },
  "import.identifiersChanged": {
    status: 409,
    en: "The {type} identifiers changed while these were being added. Nothing was imported; retry the job.",
    zh: "追加期间 {type} 标识发生了变化，未导入任何内容，请重试该任务。",
  },
  "upload.tooLarge": {
    status: 413,
    en: "A file may be at most {limit, number} GiB. Split it and import the parts.",
    zh: "文件最大为 {limit, number} GiB，请拆分后分别导入。",
  },
  "upload.notFound": {
    status: 404,
    en: "That upload is not here. Uploads are kept for 7 days, or until a user is erased; upload the file again.",
    zh: "找不到该上传文件。上传的文件保留 7 天，删除用户时也会一并清除，请重新上传。",
  },
  "import.noIdChoice": {
    en: "Either name the column of user IDs (--id) or number the rows (--row-ids).",
    zh: "请指定用户 ID 列（--id），或改用行号（--row-ids），二者择一。",
  },
  "import.unknownColumn": {
    en: "There is no column “{column}”. The columns are: {columns}. If that is not the header, give its row (--header-row) or name the columns (--columns).",
    zh: "没有名为“{column}”的列。现有的列：{columns}。如果这不是表头，请指定表头所在的行（--header-row）或给出列名（--columns）。",
  },
  "import.duplicateColumn": {
    en: "Two columns are named “{column}”. Skip both (--skip), or give every column a name (--header-row with --columns).",
    zh: "有两列都名为“{column}”。请跳过它们（--skip），或为各列重新命名（同时使用 --header-row 和 --columns）。",
  },
  "import.badHeading": {
    en: "The heading “{column}” cannot be a tag''s key, which is text of at most {limit} characters.",
    zh: "表头“{column}”不能用作标签键：标签键须为不超过 {limit} 个字符的文本。",
  },
  "import.multipleNotChoice": {
    en: "“{column}” takes several values, so its kind must be choice.",
    zh: "“{column}”是多值列，其类型必须是选项。",
  },
  "import.kindChange": {
    status: 409,
    en: "“{tag}” is a {from} tag. To make it {to}, replace all its values (--replace).",
    zh: "“{tag}”的类型是 {from}。若要改为 {to}，须替换它的全部取值（--replace）。",
  },
  "import.caseChange": {
    status: 409,
    en: "Whether letter case matters for “{tag}” can change only when all its values are replaced (--replace).",
    zh: "只有替换“{tag}”的全部取值（--replace）时，才能更改它是否区分大小写。",
  },
  "import.ambiguousNumber": {
    en: "In “{column}”, “{example}” could have decimals or thousands. Choose the decimal mark (--decimal-mark).",
    zh: "“{column}”中的“{example}”既可能含小数，也可能含千分位。请选择小数点符号（--decimal-mark）。",
  },
  "import.ambiguousDate": {
    en: "In “{column}”, “{example}” could start with the day or the month. Choose the date order (--date-order dmy or mdy).",
    zh: "“{column}”中的“{example}”可能是日在前，也可能是月在前。请选择日期顺序（--date-order dmy 或 mdy）。",
  },
  "import.tooManyValues": {
    en: "“{column}” has more than {limit, number} different values. Import it as an identifier, or skip it (--skip).",
    zh: "“{column}”的不同取值超过 {limit, number} 个。请将其作为标识导入，或跳过该列（--skip）。",
  },
  "import.noRows": { en: "There is a header but no rows.", zh: "只有表头，没有数据行。" },
  "import.allRejected": {
    en: "Nothing was imported. {reason}",
    zh: "所有行都被拒绝，未导入任何数据。{reason}",
  },
  "import.noRejectedRows": {
    status: 404,
    en: "That import rejected no rows, or they are more than 7 days old.",
    zh: "该次导入没有被拒绝的行，或已超过 7 天的保留期。",
  },
  "import.rejectedRow": { en: PROBLEM_EN, zh: PROBLEM_ZH },
  "import.rejectedRows": {
    en: `{rows, plural, one {Row {row, number} was rejected} other {# rows were rejected, first row {row, number}}}. ${PROBLEM_EN}{hasValue, plural, =0 {} other {: “{value}”}}.`,
    zh: `{rows, number} 行被拒绝，最早是第 {row, number} 行。${PROBLEM_ZH}{hasValue, plural, =0 {} other {：“{value}”}}。`,
  },
  "import.titleRows": {
    en: "{rows, plural, one {# row} other {# rows}} above the header {rows, plural, one {was} other {were}} skipped.",
    zh: "已跳过表头上方的 {rows, number} 行。",
  },
  "import.unnamedColumn": {
    en: "Column {position} has no heading and was skipped.",
    zh: "第 {position} 列没有表头，已跳过。",
  },
  "import.blankColumn": {
    en: "“{column}” has no values, so no tag was made for it.",
    zh: "“{column}”没有任何取值，因此未创建标签。",
  },
  "import.repairedIds": {
    en: "{rows, plural, one {# ID} other {# IDs}} ended in “.0”, which was dropped: “{id}.0” is the user “{id}”.",
    zh: "{rows, number} 个 ID 以“.0”结尾，已去除：“{id}.0”即用户“{id}”。",
  },
  "import.rowIdsTaken": {
    status: 409,
    en: "{users, plural, one {# row number is} other {# row numbers are}} already in use as a user ID, so this file would be joined to those users by its order alone. Name a column of IDs (--id), or say that the rows are the same people in the same order (--same-rows).",
    zh: "有 {users, number} 个行号已是现有用户的 ID，此文件将仅凭行的顺序与这些用户合并。请指定用户 ID 列（--id），或确认各行是同一批人且顺序相同（--same-rows）。",
  },
  "import.withdrawn": {
    en: "{users, plural, one {# user withdraws} other {# users withdraw}} consent in a row that was not loaded. That was applied all the same.",
    zh: "有 {users, number} 个用户在未加载的行中撤回了同意，这些撤回仍已生效。",
  },
  "import.withdrawalsKept": {
    en: "{users, plural, one {# user has} other {# users have}} withdrawn consent through tracking, another source or a file, and this load would have given it back. It stays withdrawn until a key with the scope events:trusted gives it, or the same source or file has carried the withdrawal and then changes.",
    zh: "有 {users, number} 个用户已通过上报、其他数据源或文件撤回同意，而此次加载会恢复其同意。这些同意仍保持撤回状态，直到带有 events:trusted 权限的密钥重新授予，或同一数据源或文件先载入该撤回、之后再改为同意。",
  },
  "import.unknownRejected": {
    en: "Row {row, number} was rejected, and its user ID was rounded or may be in another cell. A replacement would clear that user''s values, so nothing was imported. Mend the row, or update instead of replacing.",
    zh: "第 {row, number} 行被拒绝，且其用户 ID 已被舍入或可能位于其他单元格。替换会清除该用户的取值，因此未导入任何内容。请修正该行，或改用更新方式。",
  },
  "import.repeatedUsers": {
    en: "{rows, plural, one {# row is} other {# rows are}} for a user who appears again, such as “{example}”. A user''s last row gives the tags; identifiers and multiple choices come from all of them.",
    zh: "{rows, number} 行的用户在后面再次出现，例如“{example}”。标签取该用户的最后一行，标识和多选标签则取自所有行。",
  },
  "import.unreadablePhones": {
    en: "{count, plural, one {# phone number} other {# phone numbers}} could not be put in international form, such as “{example}”, and will be left out of hashed packages. For numbers without a country code, give the country (--country) and import again.",
    zh: "{count, number} 个电话号码无法转换为国际格式（例如“{example}”），哈希人群包将不含这些号码。若号码不带国家代码，请指定国家或地区（--country）后重新导入。",
  },
  "import.noHeader": {
    en: "The first row, “{row}”, looks like data. Name the columns (--columns), or say that it is the header (--header-row {position}).",
    zh: "第一行“{row}”看起来是数据。请给出列名（--columns），或确认它就是表头（--header-row {position}）。",
  },
  "import.mayBeLong": {
    en: "The file seems to have a row for each user and tag. If so, name the two columns (--tag-column “{tag}” --value-column “{value}”); if not, say that it has a column for each tag (--wide).",
    zh: "此文件似乎是每个用户的每个标签各占一行。如果是，请指定这两列（--tag-column “{tag}” --value-column “{value}”）；如果不是，请说明每个标签各占一列（--wide）。",
  },
  "import.dimensionColumn": {
    en: "The column “{column}” is named twice among the user ID, the tag, the value and the dimensions.",
    zh: "列“{column}”在用户 ID、标签、取值和维度中被指定了两次。",
  },
  "import.dimensionsAndIdentifiers": {
    en: "Identifiers cannot be imported together with dimensions. Leave their rows out (--skip), and import them on their own.",
    zh: "标识符不能与维度一起导入。请跳过这些行（--skip），再单独导入。",
  },
  "import.longColumns": {
    en: "A file with a row for each user and tag needs three different columns: the user ID (--id), the tag (--tag-column) and the value (--value-column).",
    zh: "每个用户的每个标签各占一行的文件需要三个不同的列：用户 ID（--id）、标签（--tag-column）和取值（--value-column）。",
  },
  "import.readAsLong": {
    en: "The file was read as a row for each user and tag, with the tags in “{tag}” and their values in “{value}”.",
    zh: "已按“每个用户的每个标签各占一行”读取：标签在“{tag}”列，取值在“{value}”列。",
  },
  "import.unusedColumns": {
    en: "Only the user, the tag and the value were read. Left out: {columns}.",
    zh: "只读取了用户、标签和取值，未读取：{columns}。",
  },
  "import.tooManyTags": {
    en: "“{column}” names more than {limit, number} tags. Check that it is the column of tags, or split the file by tag.",
    zh: "“{column}”中的标签超过 {limit, number} 个。请确认它是标签列，或按标签拆分文件。",
  },
  "import.repeatedTags": {
    en: "{rows, plural, one {# row is} other {# rows are}} for a user and tag that appear again, such as “{example}” and “{tag}”. The last row gives the value. To keep them all, let the tag take several (--multi).",
    zh: "{rows, number} 行的用户和标签在后面再次出现，例如“{example}”和“{tag}”。取值以最后一行为准。若要全部保留，请将该标签设为多值（--multi）。",
  },
  "import.commaIds": {
    en: "{rows, plural, one {# ID looks} other {# IDs look}} like a number with a decimal comma, and {rows, plural, one {was} other {were}} kept as written: “{id}” is not the user “{whole}”. If it should be, export the column as text and import again.",
    zh: "{rows, number} 个 ID 看起来是带小数逗号的数字，已按原样保留：“{id}”不是用户“{whole}”。如果两者应为同一用户，请将该列导出为文本后重新导入。",
  },
  "import.mostlyNumbers": {
    en: "“{column}” was read as choices, because {words, number} of its {cells, number} values are not numbers, such as “{example}”. For ranges, make its kind number (--kind “{column}=number”), which rejects those rows.",
    zh: "“{column}”已按选项读取，因为 {cells, number} 个取值中有 {words, number} 个不是数字，如“{example}”。如需按范围筛选，请将其类型设为数值（--kind “{column}=number”），这些行将被拒绝。",
  },
  "import.mayBeDays": {
    en: "“{column}” was read as numbers, which may stand for days, as 45356 and 20240305 do. If they do, make its kind date (--kind “{column}=date”).",
    zh: "“{column}”已按数值读取，但这些数值可能表示日期（如 45356、20240305）。如果是，请将其类型设为日期（--kind “{column}=date”）。",
  },
  "import.arranging": {
    en: "Gathering each user''s rows",
    zh: "正在汇总每个用户的各行",
  },
  "rollback.notLast": {
    status: 409,
    en: "Only the last import of a file of users can be rolled back, once, and for {days} days.",
    zh: "只能回滚最近一次用户文件导入，且仅限一次，须在 {days} 天内进行。",
  },
  "rollback.erased": {
    status: 409,
    en: "Users were erased around or since that import, and the earlier data must not come back. Import the right values instead.",
    zh: "该次导入前后有用户被删除，不能恢复更早的数据。请改为导入正确的取值。",
  },
  "rollback.changed": {
    status: 409,
    en: "“{name}” has been loaded again since that import, which can therefore not be rolled back.",
    zh: "“{name}”在该次导入之后又被加载过，因此无法回滚。",
  },
  "rollback.withdrawalsStay": {
    en: "The earlier values would have given {users, plural, one {# user} other {# users}} a consent that they no longer had. It stays withdrawn.",
    zh: "更早的取值会让 {users, number} 个用户恢复已不再有的同意，这些同意仍保持撤回状态。",
  },
  "rollback.usersStay": {
    en: "{users, plural, one {# user} other {# users}} that the import added {users, plural, one {stays} other {stay}}, without its values, because other data has been loaded for them since.",
    zh: "该次导入新增的 {users, number} 个用户会保留（不含此次导入的取值），因为此后又为他们加载了其他数据。",
  },
  "import.readingFile": { en: "Reading the file", zh: "正在读取文件" },
  "import.readingValues": { en: "Reading the values of {tags}", zh: "正在读取 {tags} 的取值" },
  "import.findingUsers": { en: "Matching users", zh: "正在匹配用户" },
  "import.writingUsers": {
    en: "Writing users: {done, number} of {rows, number}",
    zh: "正在写入用户：{done, number} / {rows, number}",
  },
  "import.indexing": { en: "Building bitmaps for {tag}", zh: "正在为 {tag} 构建位图" },
  "import.footer": {
    en: "{rows, plural, one {Row {row, number} looks} other {The # rows from row {row, number} on look}} like totals or a footer, and {rows, plural, one {was} other {were}} left out.",
    zh: "从第 {row, number} 行起的 {rows, number} 行看起来是合计或页脚，已略去。",
  },
  "import.keptAsText": {
    en: "“{column}” was kept as text, because {reason, select, versions {it seems to hold versions, among which 1.10 is not 1.1} other {its amounts are in several currencies}}. To read it as numbers, choose that kind (--kind “{column}=number”).",
    zh: "“{column}”已按文本保留，因为{reason, select, versions {它看起来是版本号，而版本 1.10 不等于 1.1} other {其中的金额有多种货币}}。如需按数值读取，请选择该类型（--kind “{column}=number”）。",
  },
  "import.versionsAsNumbers": {
    en: "“{column}” seems to hold versions, but its tag holds numbers, in which 1.10 would become 1.1. Make it choices (--kind “{column}=choice” with --replace), or confirm the numbers (--kind “{column}=number”).",
    zh: "“{column}”看起来是版本号，但该标签是数值类型，1.10 会变成 1.1。请将其改为选项（--kind “{column}=choice” 并加 --replace），或确认按数值读取（--kind “{column}=number”）。",
  },
  "import.publishing": { en: "Publishing", zh: "正在发布" },
  "compaction.merging": { en: "Merging updates", zh: "正在合并更新" },
  "compaction.indexing": { en: "Building bitmaps", zh: "正在构建位图" },
  "sample.generating": { en: "Making synthetic users", zh: "正在生成合成用户" },
} as const satisfies NoticeTexts;
