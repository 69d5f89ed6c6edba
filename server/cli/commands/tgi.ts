import { Command } from "commander";
import type { TgiQuery, TgiReport, TgiRow } from "../../shared/reports";
import { collect, openSession } from "../session";
import { type Column, formatCount, table } from "../terminal";

function index(value: number | null): string {
  return value === null ? "–" : value.toFixed(1);
}

function percent(share: number | null): string {
  return share === null ? "–" : `${(share * 100).toFixed(1)}%`;
}

const COLUMNS: Column<TgiRow>[] = [
  { heading: "TAG", cell: ({ tag }) => tag },
  { heading: "VALUE", cell: ({ value, label }) => label ?? value },
  { heading: "USERS", cell: ({ count }) => formatCount(count), numeric: true },
  { heading: "SHARE", cell: ({ share }) => percent(share), numeric: true },
  { heading: "BASELINE", cell: ({ baselineShare }) => percent(baselineShare), numeric: true },
  { heading: "TGI", cell: ({ tgi }) => index(tgi), numeric: true },
  { heading: "95% LOW", cell: ({ low }) => index(low), numeric: true },
  { heading: "HIGH", cell: ({ high }) => index(high), numeric: true },
];

/** The more common values come first. Those of the rule's own tags are extreme by definition. */
function ranking(rows: readonly TgiRow[]): string[] {
  const isRarer = ({ tgi }: TgiRow): number => Number(tgi !== null && tgi < 100);
  const found = rows
    .filter(({ defining }) => !defining)
    .sort((left, right) => isRarer(left) - isRarer(right));
  const defining = new Set(rows.filter((row) => row.defining).map(({ tag }) => tag));
  const note = `Left out, because the audience's own rule uses them: ${[...defining].join(", ")}. See them with --tag.`;
  return [...table(found, COLUMNS), ...(defining.size > 0 ? [note] : [])];
}

function describe({ audiences, baseline, rows }: TgiReport, isRanking: boolean): string[] {
  const show = isRanking ? ranking : (own: TgiRow[]) => table(own, COLUMNS);
  const against = `${baseline.name ?? "everyone"} (${formatCount(baseline.count)})`;
  return audiences
    .flatMap(({ id, name, count }) => [
      "",
      `${name} (${formatCount(count)}) against ${against}`,
      ...show(rows.filter((row) => row.audienceId === id)),
    ])
    .slice(1);
}

export const tgiCommand: Command = new Command("tgi")
  .description("show what sets audiences apart from a baseline")
  .argument("<audiences...>", "names or IDs")
  .option("--baseline <audience>", "what to compare with (default: everyone)")
  .option(
    "--tag <key>",
    "every value of this tag, instead of the most distinctive (repeatable)",
    collect,
  )
  .action(
    async (
      audiences: string[],
      options: { baseline?: string; tag?: string[] },
      command: Command,
    ) => {
      const { api, report } = openSession(command);
      const query: TgiQuery = { audiences, baseline: options.baseline, tags: options.tag };
      const result = await api.post<TgiReport>("/tgi", query);
      report(result, () => describe(result, options.tag === undefined));
    },
  );
