import { IMPORT_LIMITS } from "../limits";
import type { NoticeTexts } from "./types";

const PROBLEM_EN = `{problem, select,
  tooFewCells {The row has fewer cells than the header}
  tooManyCells {The row has more cells than the header}
  noId {The user ID in “{column}” is missing}
  roundedId {A spreadsheet rounded the ID in “{column}”; export that column as text}
  lineBreakInId {The ID in “{column}” contains a line break}
  longId {The ID in “{column}” is longer than ${IMPORT_LIMITS.idBytes} bytes}
  erased {The user was erased, and cannot be imported again}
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
  notDigest {“{column}”应为哈希值，而该单元格不是这种哈希值}
  notNumber {“{column}”是数值列，而该单元格不是数值}
  notDate {“{column}”是日期列，而该单元格不是日期}
  notBoolean {“{column}”是“是/否”列，而该单元格两者都不是}
  other {“{column}”中的取值超过 ${IMPORT_LIMITS.valueBytes} 字节}}`;

export const importNotices = {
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
  "file.empty": { en: "The file is empty.", zh: "文件为空。" },
  "file.otherFormat": {
    en: "This is a {format} file. Save or unpack it as CSV and import that.",
    zh: "这是 {format} 文件，请另存或解压为 CSV 后再导入。",
  },
  "file.notText": {
    en: "The file holds zero bytes, so it is not text in the chosen encoding. If it is UTF-16, set the encoding (--encoding utf-16le).",
    zh: "文件含有空字节，不是所选编码的文本。如果是 UTF-16，请设置编码（--encoding utf-16le）。",
  },
  "file.unknownEncoding": {
    en: "“{encoding}” is not an encoding. Try utf-8, gb18030, big5, shift_jis or windows-1252.",
    zh: "“{encoding}”不是有效的编码。可用 utf-8、gb18030、big5、shift_jis、windows-1252 等。",
  },
  "file.undecodable": {
    en: "The file is not valid {encoding}. Choose its encoding (--encoding), such as gb18030 or windows-1252.",
    zh: "文件不是有效的 {encoding} 编码。请选择它的编码（--encoding），例如 gb18030 或 windows-1252。",
  },
  "file.ambiguousDelimiter": {
    en: "The cells could be separated by {first} or by {second}. Choose the delimiter (--delimiter).",
    zh: "单元格的分隔符可能是 {first}，也可能是 {second}。请选择分隔符（--delimiter）。",
  },
  "file.noRowEnds": {
    en: "No complete row was found at the start of the file. Look for a quote that is never closed.",
    zh: "文件开头没有完整的一行，请检查是否有未闭合的引号。",
  },
  "file.tooManyColumns": {
    en: "The file has more than {limit, number} columns. Split it and import the parts.",
    zh: "文件超过 {limit, number} 列，请拆分后分别导入。",
  },
  "file.badQuotes": {
    en: "Row {row, number} has text after a closing quote. Inside a quoted cell, write each quote twice.",
    zh: "第 {row, number} 行在右引号之后还有文字。带引号的单元格内，引号须写两次。",
  },
  "file.openQuote": {
    en: "A quote in row {row, number} is never closed, so the rest of the file would be one cell.",
    zh: "第 {row, number} 行的引号没有闭合，文件其余内容会被当成一个单元格。",
  },
  "import.noIdChoice": {
    en: "Either name the column of user IDs (--id) or number the rows (--row-ids).",
    zh: "请指定用户 ID 列（--id），或改用行号（--row-ids），二者择一。",
  },
  "import.unknownColumn": {
    en: "There is no column “{column}”. The columns are: {columns}.",
    zh: "没有名为“{column}”的列。现有的列：{columns}。",
  },
  "import.duplicateColumn": {
    en: "Two columns are named “{column}”. Rename one, or skip both (--skip).",
    zh: "有两列都名为“{column}”。请重命名其中一列，或跳过它们（--skip）。",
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
  "import.rowIdsReused": {
    en: "{users, plural, one {# row number was} other {# row numbers were}} already in use as a user ID. Those rows updated the existing users, which is right only if they are the same people in the same order.",
    zh: "有 {users, number} 个行号已是现有用户的 ID，这些行更新了对应的用户。只有当他们是同一批人且顺序相同时，结果才正确。",
  },
  "import.repeatedUsers": {
    en: "{rows, plural, one {# row is} other {# rows are}} for a user who appears again, such as “{example}”. A user''s last row gives the tags; identifiers come from all of them.",
    zh: "{rows, number} 行的用户在后面再次出现，例如“{example}”。标签取该用户的最后一行，标识则取自所有行。",
  },
  "import.unreadablePhones": {
    en: "{count, plural, one {# phone number} other {# phone numbers}} could not be put in international form, such as “{example}”, and will be left out of hashed packages. For numbers without a country code, give the country (--country) and import again.",
    zh: "{count, number} 个电话号码无法转换为国际格式（例如“{example}”），哈希人群包将不含这些号码。若号码不带国家代码，请指定国家或地区（--country）后重新导入。",
  },
  "import.readingFile": { en: "Reading the file", zh: "正在读取文件" },
  "import.readingValues": { en: "Reading the values of {tags}", zh: "正在读取 {tags} 的取值" },
  "import.findingUsers": { en: "Matching users", zh: "正在匹配用户" },
  "import.writingUsers": {
    en: "Writing users: {done, number} of {rows, number}",
    zh: "正在写入用户：{done, number} / {rows, number}",
  },
  "import.indexing": { en: "Building bitmaps for {tag}", zh: "正在为 {tag} 构建位图" },
  "import.totalRow": {
    en: "The last row, {row}, looks like a row of totals, and was imported as the user “{id}”.",
    zh: "最后一行（第 {row} 行）看起来是合计行，已作为用户“{id}”导入。",
  },
  "import.publishing": { en: "Publishing", zh: "正在发布" },
  "compaction.merging": { en: "Merging updates", zh: "正在合并更新" },
  "compaction.indexing": { en: "Building bitmaps", zh: "正在构建位图" },
  "sample.generating": { en: "Making synthetic users", zh: "正在生成合成用户" },
} as const satisfies NoticeTexts;
