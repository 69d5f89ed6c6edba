import { Command, Option } from "commander";
import type { Funnel } from "#shared/analyses";
import { collect, openSession } from "../client/session";
import { formatCount, table } from "../client/terminal";

interface Options {
  within: string;
  audience?: string[];
  from?: string;
  to?: string;
  byTag?: string;
  byProperty?: string;
}

function describe({ audienceName, value, label, steps }: Funnel["series"][number]): string[] {
  const started = steps[0]?.users ?? 0;
  const narrowed = value === undefined ? [] : [label ?? value ?? "(no value)"];
  return [
    [audienceName ?? "Everyone", ...narrowed].join(", "),
    ...table(steps, [
      { heading: "STEP", cell: ({ event }) => event },
      { heading: "USERS", cell: ({ users }) => formatCount(users), numeric: true },
      {
        heading: "OF THE FIRST",
        cell: ({ users }) => (started > 0 ? `${((100 * users) / started).toFixed(1)}%` : "–"),
        numeric: true,
      },
      { heading: "DROPPED OUT", cell: ({ dropped }) => formatCount(dropped), numeric: true },
    ]),
  ];
}

export const funnelCommand: Command = new Command("funnel")
  .description("count the users who did some events in order")
  .argument("<event...>", "the steps")
  .requiredOption("--within <duration>", "from the first step to the last, such as 30m, 12h or 7d")
  .option("--audience <audience>", "only its members; repeat it to compare", collect)
  .option("--from <date>", "the first day, such as 2024-03-05")
  .option("--to <date>", "the day after the last")
  .option("--by-tag <key>", "break it down by a tag")
  .addOption(
    new Option("--by-property <name>", "or by a property of the first step").conflicts("byTag"),
  )
  .action(async (events: string[], options: Options, command: Command) => {
    const { within, from, to, audience: audiences, byTag: tag, byProperty: property } = options;
    const { api, report } = openSession(command);
    const funnel = await api.post<Funnel>("/analyses/funnel", {
      within,
      from,
      to,
      audiences,
      steps: events.map((event) => ({ event })),
      breakdown: (tag ?? property) === undefined ? undefined : { tag, property },
    });
    const [only, ...others] = funnel.series;
    report({ ...funnel, steps: others.length === 0 ? only?.steps : undefined }, () =>
      funnel.series.flatMap((series, index) => [...(index > 0 ? [""] : []), ...describe(series)]),
    );
  });
