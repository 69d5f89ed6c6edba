import { Command } from "commander";
import type { FailingRows, Hold, QualityResult, QualityRule } from "#shared/quality";
import { CommandError } from "../client/errors";
import { followJob, runJob } from "../client/follow-job";
import { openSession, readRule } from "../client/session";
import { table } from "../client/terminal";

const HOLD_HELP = "the ID of a held load, or of its job";

function pathOf(kind: "holds" | "rules" | "results", id: string): string {
  return `/quality/${kind}/${encodeURIComponent(id)}`;
}

function describeHold({ id, name, state, results }: Hold): string[] {
  const failures = results.map(
    (result) =>
      `  ${result.reason.message}${result.hasRows ? ` (corral quality rows ${result.id})` : ""}`,
  );
  return [`${name}: ${state} (${id})`, ...failures];
}

const holdsCommand = new Command("holds")
  .description("list the loads that a rule has held")
  .action(async (_options: object, command: Command) => {
    const { api, report } = openSession(command);
    const { holds } = await api.get<{ holds: Hold[] }>("/quality/holds");
    report({ holds }, () =>
      holds.length > 0 ? holds.flatMap(describeHold) : ["Nothing is held."],
    );
  });

const rowsCommand = new Command("rows")
  .description("show some of a result's failing rows")
  .argument("<result>", "the result's ID")
  .action(async (id: string, _options: object, command: Command) => {
    const { api, report } = openSession(command);
    const found = await api.get<FailingRows>(`${pathOf("results", id)}/rows`);
    report(found, () =>
      table(
        found.rows,
        found.columns.map((heading, at) => ({ heading, cell: (row) => row[at] ?? "" })),
      ),
    );
  });

const overrideCommand = new Command("override")
  .description("publish a held load in spite of its failures")
  .argument("<hold>", HOLD_HELP)
  .action(async (id: string, _options: object, command: Command) => {
    const { api, report } = openSession(command);
    const { jobId } = await api.post<{ jobId: string | null }>(`${pathOf("holds", id)}/override`);
    const result = jobId === null ? {} : await followJob<object>(api, jobId);
    report({ ...result, jobId }, () => [
      jobId === null ? "The stream will publish its changes." : "Published.",
    ]);
  });

const discardCommand = new Command("discard")
  .description("give up a held load")
  .argument("<hold>", HOLD_HELP)
  .action(async (id: string, _options: object, command: Command) => {
    const { api, report } = openSession(command);
    (await api.open("DELETE", pathOf("holds", id))).resume();
    report({ id }, () => ["Given up."]);
  });

const rulesCommand = new Command("rules")
  .description("list the rules, each with its latest result")
  .action(async (_options: object, command: Command) => {
    const { api, report } = openSession(command);
    const { rules } = await api.get<{ rules: QualityRule[] }>("/quality/rules");
    report({ rules }, () =>
      table(rules, [
        { heading: "ID", cell: ({ id }) => id },
        { heading: "ON", cell: ({ subject }) => `${subject.type} ${subject.name}` },
        { heading: "TEST", cell: ({ test }) => test.type },
        { heading: "ACTION", cell: ({ action, enabled }) => (enabled ? action : "off") },
        {
          heading: "LATEST",
          cell: ({ last }) => (last ? `${last.outcome}: ${last.reason.message}` : ""),
        },
      ]),
    );
  });

const addCommand = new Command("add")
  .description("add a rule to a tag or a source")
  .argument("<test>", 'JSON text, @FILE, or @- for stdin, such as {"type":"complete"}')
  .option("--tag <key>", "the tag that it is on")
  .option("--source <name>", "or else the source")
  .option("--block", "hold a load that fails it, instead of warning")
  .option("--cron <expression>", "when to check it between loads")
  .action(async (text: string, { block, ...options }: { block?: boolean }, command: Command) => {
    const { api, report } = openSession(command);
    const body = { ...options, test: await readRule(text), action: block ? "block" : "warn" };
    const rule = await api.post<QualityRule>("/quality/rules", body);
    report(rule, () => [`Added the rule ${rule.id}.`]);
  });

const checkCommand = new Command("check")
  .description("check a rule against what is published, and fail if it does")
  .argument("<rule>", "the rule's ID")
  .action(async (id: string, _options: object, command: Command) => {
    const { api, report } = openSession(command);
    const path = `${pathOf("rules", id)}/checks`;
    const { result } = await runJob<Pick<QualityResult, "outcome" | "reason">>(api, path);
    if (result.outcome !== "passed") throw new CommandError(result.reason.message);
    report(result, () => [`Passed. ${result.reason.message}`]);
  });

export const qualityCommand: Command = new Command("quality")
  .description("work with quality rules and held loads")
  .addCommand(holdsCommand)
  .addCommand(rowsCommand)
  .addCommand(overrideCommand)
  .addCommand(discardCommand)
  .addCommand(rulesCommand)
  .addCommand(addCommand)
  .addCommand(checkCommand);
