import { Command, Option } from "commander";
import type { Comparison, Lift, LiftGroup } from "#shared/lift";
import { CommandError } from "../client/errors";
import { openSession, parseCount, RULE_HELP, readRule } from "../client/session";
import { formatCount, table } from "../client/terminal";

interface Options {
  delivery?: string;
  treatment?: string;
  control?: string;
  outcome?: string;
  outcomeTag?: string;
  outcomeEvent?: string;
  withinDays?: number;
  by?: string;
  plannedPercent?: number;
}

type Row = Comparison & { name: string };

function describe(lift: Lift, isRate: boolean): string[] {
  const show = (figure: number | null, asPercent = isRate): string => {
    if (figure === null) return "–";
    return asPercent ? `${(figure * 100).toFixed(2)}%` : String(Number(figure.toPrecision(5)));
  };
  const group = ({ rate, size }: LiftGroup): string => `${show(rate)} of ${formatCount(size)}`;
  const rows: Row[] = [
    { ...lift, name: "All" },
    ...lift.arms.map((arm) => ({ ...arm, p: arm.adjustedP })),
    ...lift.breakdown.map((row) => ({
      ...row,
      p: row.adjustedP,
      name: row.label ?? row.value ?? "(no value)",
    })),
  ];
  return [
    `${lift.treatmentName} against ${lift.controlName}`,
    ...table(rows, [
      { heading: "", cell: ({ name }) => name },
      { heading: "TREATMENT", cell: ({ treatment }) => group(treatment), numeric: true },
      { heading: "CONTROL", cell: ({ control }) => group(control), numeric: true },
      { heading: "DIFFERENCE", cell: ({ difference }) => show(difference), numeric: true },
      { heading: "95% LOW", cell: ({ low }) => show(low), numeric: true },
      { heading: "HIGH", cell: ({ high }) => show(high), numeric: true },
      { heading: "LIFT", cell: (row) => show(row.lift, true), numeric: true },
      { heading: "P", cell: ({ p }) => p?.toPrecision(3) ?? "–", numeric: true },
    ]),
    ...(rows.length > 1
      ? ["Below the first row, P is adjusted for the number of comparisons."]
      : []),
  ];
}

async function readOutcome(options: Options): Promise<object> {
  const { outcome: rule, outcomeTag: tag, outcomeEvent: event, withinDays } = options;
  if (event !== undefined) return { type: "event", event, withinDays: withinDays ?? 7 };
  if (withinDays !== undefined) throw new CommandError("--within-days goes with --outcome-event.");
  if (rule !== undefined) return { type: "rule", rule: await readRule(rule) };
  if (tag !== undefined) return { type: "tag", tag };
  throw new CommandError(
    "Give the outcome with --outcome RULE, --outcome-tag KEY or --outcome-event NAME.",
  );
}

export const liftCommand: Command = new Command("lift")
  .description("compare two audiences, or a delivery's arms, on an outcome")
  .option("--treatment <audience>", "with --delivery, an arm (default: all but the control)")
  .option("--control <audience>", "with --delivery, an arm (default: the holdout)")
  .option("--delivery <delivery>", "a name or ID")
  .option("--outcome <rule>", `who converted: ${RULE_HELP}`)
  .addOption(
    new Option("--outcome-tag <key>", "compare the means of a number tag instead").conflicts(
      "outcome",
    ),
  )
  .addOption(
    new Option(
      "--outcome-event <name>",
      "or who did this soon after entering the delivery",
    ).conflicts(["outcome", "outcomeTag"]),
  )
  .option("--within-days <days>", "how soon (default: 7)", parseCount)
  .option("--by <key>", "break the result down by this tag")
  .option(
    "--planned-percent <number>",
    "the treatment's planned share, to check the sizes against",
    Number,
  )
  .action(async (options: Options, command: Command) => {
    const { delivery, treatment, control, plannedPercent, by: breakdown } = options;
    const outcome = await readOutcome(options);
    const { api, report } = openSession(command);
    const groups = { delivery, treatment, control, plannedPercent };
    const lift = await api.post<Lift>("/lift", { ...groups, outcome, breakdown });
    report(lift, () => describe(lift, options.outcomeTag === undefined));
  });
