import { Command } from "commander";
import type { RuleCount } from "#shared/counts";
import { openSession, RULE_HELP, readRule } from "../client/session";
import { formatCount, table } from "../client/terminal";

function describe({ count, nodes }: RuleCount): string[] {
  const named = Object.entries(nodes);
  const byNode = table(named, [
    { heading: "NODE", cell: ([id]) => id },
    { heading: "USERS", cell: ([, users]) => formatCount(users), numeric: true },
  ]);
  // The first line is a bare number, for the scripts that will read it.
  return named.length > 0 ? [String(count), "", ...byNode] : [String(count)];
}

export const estimateCommand: Command = new Command("estimate")
  .description("count the users that a rule matches, exactly")
  .argument("<rule>", RULE_HELP)
  .action(async (argument: string, _options, command: Command) => {
    const rule = await readRule(argument);
    const { api, report } = openSession(command);
    const counted = await api.post<RuleCount>("/estimate", { rule });
    report(counted, () => describe(counted));
  });
