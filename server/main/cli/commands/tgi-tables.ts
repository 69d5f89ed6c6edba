// How `corral tgi` shows its results to a person.
import {
  type Change,
  type Comparison,
  type CrossTab,
  type Figures,
  type Heading,
  isOver,
  type ReportList,
  type TgiReport,
  type TgiRow,
  type TgiValue,
} from "#shared/reports";
import { type Column, formatCount, formatShare, table } from "../client/terminal";

function index(value: number | null | undefined): string {
  return value?.toFixed(1) ?? "–";
}

function shown(value: TgiValue | undefined): string {
  return value?.label ?? value?.value ?? "";
}

const NAMES: Column<TgiValue>[] = [
  { heading: "TAG", cell: ({ tag }) => tag },
  { heading: "VALUE", cell: shown },
];

const FIGURES: Column<Figures>[] = [
  { heading: "USERS", cell: ({ count }) => formatCount(count), numeric: true },
  { heading: "SHARE", cell: ({ share }) => formatShare(share), numeric: true },
  { heading: "BASELINE", cell: ({ baselineShare }) => formatShare(baselineShare), numeric: true },
  { heading: "TGI", cell: ({ tgi }) => index(tgi), numeric: true },
  { heading: "95% LOW", cell: ({ low }) => index(low), numeric: true },
  { heading: "HIGH", cell: ({ high }) => index(high), numeric: true },
];

function byAudience<Row extends { audienceId: string }>(
  { audiences, baseline, within, base }: Heading,
  rows: readonly Row[],
  show: (own: Row[], audience: Heading["audiences"][number]) => string[],
): string[] {
  const against = `${baseline.name ?? "everyone"} (${formatCount(baseline.count)})`;
  const narrowing = within.map((trait) => `, ${trait.tag} ${shown(trait)}`).join("");
  return audiences
    .flatMap((audience) => [
      "",
      `${audience.name}${narrowing} (${formatCount(audience.count)}) against ${against}`,
      `Shares are of ${base === "holders" ? "those who have the tag" : "all members"}.`,
      ...show(
        rows.filter(({ audienceId }) => audienceId === audience.id),
        audience,
      ),
    ])
    .slice(1);
}

function describeCoverage({ coverage }: TgiReport, id: string): string[] {
  return coverage.flatMap((row) => (row.audienceId === id ? `- ${row.sentence.message}` : []));
}

export function describeValues(report: TgiReport): string[] {
  return byAudience(report, report.rows, (own, { id }) => [
    ...describeCoverage(report, id),
    ...table<TgiRow>(own, [...NAMES, ...FIGURES]),
  ]);
}

/** The more common values come first. Those of the defining tags are extreme by definition. */
export function describeFindings(report: TgiReport): string[] {
  return byAudience(report, report.rows, (own, { id, definingTags }) => {
    const {
      traits = [],
      tested = 0,
      findings = 0,
    } = report.portraits.find(({ audienceId }) => audienceId === id) ?? {};
    const found = own
      .filter(({ defining }) => !defining)
      .sort((left, right) => Number(isOver(right)) - Number(isOver(left)));
    const whose =
      report.baseline.id || report.within.length > 0 ? "the comparison" : "the audience's own rule";
    const note = `Left out, because ${whose} uses them or their events: ${definingTags.join(", ")}. See them with --tag.`;
    return [
      ...traits.map(({ sentence }) => `- ${sentence.message}`),
      ...describeCoverage(report, id),
      `Values tested: ${formatCount(tested)}. Beyond chance: ${formatCount(findings)}.`,
      ...(found.length > 0 ? table<TgiRow>(found, [...NAMES, ...FIGURES]) : []),
      ...(definingTags.length > 0 ? [note] : []),
    ];
  });
}

export function describeCrossTab(crossTab: CrossTab): string[] {
  const { tags, down, across, cells } = crossTab;
  return byAudience(crossTab, cells, (own) =>
    table<(typeof cells)[number]>(own, [
      { heading: tags[0]?.key ?? "", cell: ({ row }) => shown(down[row]) },
      { heading: tags[1]?.key ?? "", cell: ({ column }) => shown(across[column]) },
      ...FIGURES,
    ]),
  );
}

export function describeComparison({ later, rows }: Comparison): string[] {
  return byAudience(later, rows, (own) =>
    table<Change>(own, [
      ...NAMES,
      { heading: "EARLIER", cell: ({ earlier }) => index(earlier?.tgi), numeric: true },
      { heading: "LATER", cell: (row) => index(row.later?.tgi), numeric: true },
      { heading: "CHANGE", cell: ({ change }) => index(change), numeric: true },
      { heading: "VERDICT", cell: ({ verdict }) => verdict },
    ]),
  );
}

export function describeList({ reports, total }: ReportList): string[] {
  const lines = table(reports, [
    { heading: "ID", cell: ({ id }) => id },
    { heading: "NAME", cell: ({ name }) => name },
    { heading: "COUNTED", cell: ({ dataVersion }) => dataVersion?.countedAt ?? "–" },
    { heading: "BY", cell: ({ createdBy }) => createdBy },
  ]);
  return total > reports.length ? [...lines, `The newest of ${formatCount(total)}.`] : lines;
}
