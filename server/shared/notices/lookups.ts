import type { NoticeText } from "./types";

export const lookupNotices = {
  "lookup.writing": { en: "Writing the table", zh: "正在写入维表" },
  "lookup.ofSource": {
    status: 409,
    en: "A source fills the lookup table “{table}”. Change or delete that source, or choose another name.",
    zh: "维表“{table}”由数据源填充。请修改或删除该数据源，或另选名称。",
  },
  "lookup.ofFile": {
    status: 409,
    en: "The lookup table “{table}” was imported from a file. Delete it on the Import page, or choose another name.",
    zh: "维表“{table}”是从文件导入的。请在导入页删除它，或另选名称。",
  },
  "lookup.notFound": {
    status: 404,
    en: "No lookup table called “{table}” has been imported.",
    zh: "尚未导入名为“{table}”的维表。",
  },
  "lookup.tooLarge": {
    en: "A lookup table can have at most {limit, number} {what, select, rows {rows} columns {columns} other {bytes in its file}}.",
    zh: "维表最多有 {limit, number} {what, select, rows {行} columns {列} other {字节（按文件计）}}。",
  },
  "lookup.badKeyColumn": {
    en: "“{column}” is the key, so it cannot be left out or be a list.",
    zh: "“{column}”是键，不能跳过，也不能是列表。",
  },
  "lookup.badRow": {
    en: "Row {row, number} {problem, select, tooFewCells {has too few cells} tooManyCells {has too many cells, perhaps for lack of quotes around one} roundedId {has the key “{value}”, which a spreadsheet has rounded: format the column as text and export it again} lineBreakInId {has a line break in its key} other {has a key that is too long}}. {rows, plural, one {} other {In all, # rows cannot be read. }}Nothing was imported.",
    zh: "第 {row, number} 行{problem, select, tooFewCells {的单元格过少} tooManyCells {的单元格过多，可能是某个单元格缺少引号} roundedId {的键“{value}”已被表格软件舍入：请将该列设为文本后重新导出} lineBreakInId {的键含有换行} other {的键过长}}。共有 {rows, number} 行无法读取，未导入任何内容。",
  },
  "lookup.longCell": {
    en: "The cell of “{column}” in row {row, number} is longer than {limit, number} bytes. Leave that column out.",
    zh: "第 {row, number} 行“{column}”列的单元格超过 {limit, number} 字节，请跳过该列。",
  },
  "lookup.noKeys": {
    en: "The key “{column}” is blank in every row.",
    zh: "每一行的键“{column}”都为空。",
  },
  "lookup.conflict": {
    en: "Rows {first, number} and {second, number} both have the key “{value}”, but differ in “{column}”. {keys, plural, one {} other {In all, # keys have rows that differ. }}Keep one row for each key, or leave that column out. Keys that differ only in case are one.",
    zh: "第 {first, number} 行和第 {second, number} 行的键都是“{value}”，但“{column}”列不同。共有 {keys, number} 个键的行不一致。请为每个键只保留一行，或跳过该列。仅大小写不同的键视为同一个。",
  },
  "lookup.repeatedRows": {
    en: "{rows, plural, one {# row repeats} other {# rows repeat}} an earlier one. Each counts once.",
    zh: "有 {rows, number} 行与前面的行重复，只计一次。",
  },
  "lookup.blankKeys": {
    en: "{rows, plural, one {# row has no key and was} other {# rows have no key and were}} left out, from row {row, number}.",
    zh: "有 {rows, number} 行没有键，已跳过，首次出现在第 {row, number} 行。",
  },
  "lookup.strayCells": {
    en: "{cells, plural, one {# cell} other {# cells}} of “{column}”, such as “{example}”, cannot be read as {kind, select, number {a number} date {a date} other {yes or no}} and {cells, plural, one {is} other {are}} kept as written. A range leaves such cells out.",
    zh: "“{column}”列有 {cells, number} 个单元格（如“{example}”）无法读作{kind, select, number {数值} date {日期} other {是或否}}，已按原样保留。范围条件不计入这些单元格。",
  },
  "lookup.losesColumn": {
    status: 409,
    en: "The file has no column “{column}”, which a rule, a tag or a metric reads from “{table}”. Add the column, or change what reads it first.",
    zh: "文件中没有“{column}”列，但有规则、标签或指标从“{table}”读取该列。请补上该列，或先修改读取它的内容。",
  },
  "lookup.losesZeros": {
    status: 409,
    en: "{keys, plural, one {# key} other {# keys}} of “{table}” seem to have lost their leading zeros, as when a spreadsheet reads 00123 as 123. Format the column as text and export it again. If it is meant, force the import.",
    zh: "“{table}”有 {keys, number} 个键似乎丢失了前导零，例如表格软件把 00123 读成了 123。请将该列设为文本后重新导出；如确属有意，请强制导入。",
  },
  "lookup.nearMisses": {
    en: "Some values of “{property}” find no row of “{table}” only because of leading zeros or separators, as with 00123 and 123. A spreadsheet may have changed one of the files.",
    zh: "“{property}”的部分取值仅因前导零或分隔符不同（如 00123 与 123）而在“{table}”中找不到对应的行。其中一个文件可能被表格软件改动过。",
  },
  "lookup.noMatches": {
    en: "None of the values of “{property}” that were tried is a key of “{table}”.",
    zh: "抽查的“{property}”取值都不是“{table}”的键。",
  },
} as const satisfies Record<string, NoticeText>;
