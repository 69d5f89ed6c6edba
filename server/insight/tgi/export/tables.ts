// A report as plain tables, which the CSV and XLSX writers share.
import { translateNotice } from "#shared/notices";
import type {
  Comparison,
  Coverage,
  CrossTab,
  Figures,
  Heading,
  TgiReport,
  TgiRow,
  TgiValue,
} from "#shared/reports";
import { type Locale, type Word, word } from "./words";

export type Cell = string | number | null;

export interface Column {
  readonly heading: string;
  readonly width: number;
  /** Excel's number format. */
  readonly format?: string;
}

export interface Table {
  readonly name: string;
  readonly columns: readonly Column[];
  readonly rows: readonly (readonly Cell[])[];
}

export interface Contents {
  readonly name?: string | undefined;
  readonly ranking?: TgiReport | undefined;
  readonly values: TgiReport;
  readonly crossTab?: CrossTab | undefined;
  readonly comparison?: Comparison | undefined;
}

const FORMATS: Partial<Record<Word, string>> = {
  count: "#,##0",
  baselineCount: "#,##0",
  share: "0.00%",
  baselineShare: "0.00%",
  tgi: "0.0",
  earlierTgi: "0.0",
  change: "+0.0;-0.0;0.0",
  low: "0.0",
  high: "0.0",
  p: "0.0E+00",
  q: "0.0E+00",
};
const FIGURES = [
  "count",
  "share",
  "baselineCount",
  "baselineShare",
  "tgi",
  "low",
  "high",
  "p",
] as const;

function columnsOf(words: readonly Word[], locale: Locale): Column[] {
  return words.map((name) => ({
    heading: word(name, locale),
    width: name === "sentence" ? 100 : FORMATS[name] ? 14 : 24,
    format: FORMATS[name],
  }));
}

function noteOn(row: Figures & { defining?: boolean }, locale: Locale): string {
  const notes: (Word | false | undefined)[] = [
    row.defining && "defining",
    row.share === null ? "noShare" : row.baselineCount === 0 && "zeroBaseline",
    row.small && "small",
  ];
  return notes.flatMap((note) => (note ? word(note, locale) : [])).join("; ");
}

const shown = (value: TgiValue | undefined): string => value?.label ?? value?.value ?? "";

const ROW_WORDS = [
  "audience",
  "tag",
  "tagName",
  "value",
  "label",
  ...FIGURES,
  "q",
  "note",
  "base",
] as const;

/** The cells from `audience` to `p`, which a value and a tag's coverage have alike. */
function leadingCells({
  tags,
}: TgiReport): (row: (TgiRow | Coverage) & Partial<TgiValue>) => Cell[] {
  const names = new Map(tags.map((tag) => [tag.key, tag.name]));
  return (row) => [
    row.audience,
    row.tag,
    names.get(row.tag) ?? row.tag,
    row.value ?? null,
    row.label ?? null,
    ...FIGURES.map((figure) => row[figure]),
  ];
}

function rowTable(name: Word, report: TgiReport, locale: Locale): Table {
  const leading = leadingCells(report);
  const base = word(report.base, locale);
  const rows = report.rows.map((row) => [
    ...leading(row),
    row.q ?? null,
    noteOn(row, locale),
    base,
  ]);
  return { name: word(name, locale), columns: columnsOf(ROW_WORDS, locale), rows };
}

function coverageTable(report: TgiReport, locale: Locale): Table {
  const leading = leadingCells(report);
  const base = word("members", locale);
  const rows = report.coverage.map((row) => [
    ...leading(row),
    null,
    translateNotice(row.sentence, locale),
    base,
  ]);
  return { name: word("coverage", locale), columns: columnsOf(ROW_WORDS, locale), rows };
}

/** The tables that have the same columns, and can therefore share one CSV file. */
export function rowTables({ ranking, values }: Contents, locale: Locale): Table[] {
  const findings = ranking ? [rowTable("findings", ranking, locale)] : [];
  const coverage = values.coverage.length > 0 ? [coverageTable(values, locale)] : [];
  return [...findings, rowTable("values", values, locale), ...coverage];
}

function portraitTable({ portraits }: TgiReport, locale: Locale): Table {
  return {
    name: word("portrait", locale),
    columns: columnsOf(["audience", "sentence", "tgi", "low", "high"], locale),
    rows: portraits
      .flatMap(({ traits }) => traits)
      .map(({ sentence, row }) => [
        row.audience,
        translateNotice(sentence, locale),
        row.tgi,
        row.low,
        row.high,
      ]),
  };
}

function crossTable({ tags, down, across, cells }: CrossTab, locale: Locale): Table {
  return {
    name: word("crossTab", locale),
    columns: [
      ...columnsOf(["audience"], locale),
      ...tags.map(({ name }) => ({ heading: name, width: 24 })),
      ...columnsOf([...FIGURES, "note"], locale),
    ],
    rows: cells.map((cell) => [
      cell.audience,
      shown(down[cell.row]),
      shown(across[cell.column]),
      ...FIGURES.map((figure) => cell[figure]),
      noteOn(cell, locale),
    ]),
  };
}

export function changeTable({ rows, later }: Comparison, locale: Locale): Table {
  const words = [
    "audience",
    "tag",
    "value",
    "earlierTgi",
    "tgi",
    "change",
    "note",
    "base",
  ] as const;
  return {
    name: word("changes", locale),
    columns: columnsOf(words, locale),
    rows: rows.map((row) => [
      row.audience,
      row.tag,
      shown(row),
      row.earlier?.tgi ?? null,
      row.later?.tgi ?? null,
      row.change,
      word(row.verdict, locale),
      word(later.base, locale),
    ]),
  };
}

function aboutTable(name: string | undefined, heading: Heading, locale: Locale): Table {
  const { audiences, baseline, within, base, dataVersion, warnings } = heading;
  const line = (label: Word, ...cells: Cell[]): Cell[] => [word(label, locale), ...cells];
  return {
    name: word("about", locale),
    columns: columnsOf(["about", "sentence", "count"], locale).map((column, index) =>
      index === 1 ? { heading: "", width: 60 } : column,
    ),
    rows: [
      ...(name === undefined ? [] : [line("report", name)]),
      ...audiences.map((audience) => line("audience", audience.name, audience.count)),
      ...within.map((trait) => line("within", `${trait.tag}: ${shown(trait)}`)),
      line("baseline", baseline.name ?? word("everyone", locale), baseline.count),
      line("base", word(base, locale)),
      line("revision", String(dataVersion.revision)),
      line("publishedAt", dataVersion.publishedAt),
      line("countedAt", dataVersion.countedAt),
      ...warnings.map((warning) => line("note", translateNotice(warning, locale))),
    ],
  };
}

export function allTables(contents: Contents, locale: Locale): Table[] {
  const { name, ranking, values, crossTab, comparison } = contents;
  return [
    ...(ranking ? [portraitTable(ranking, locale)] : []),
    ...rowTables(contents, locale),
    ...(crossTab ? [crossTable(crossTab, locale)] : []),
    ...(comparison ? [changeTable(comparison, locale)] : []),
    aboutTable(name, ranking ?? values, locale),
  ];
}
