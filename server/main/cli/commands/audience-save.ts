import { Command } from "commander";
import type { DeliveryEffect, SavedAudience } from "#shared/audiences";
import { openSession, RULE_HELP, readRule } from "../client/session";
import { formatCount } from "../client/terminal";

function describeEffect({ name, before, after, willHold, needsApproval }: DeliveryEffect): string {
  const sizes = [before, after].flatMap((size) => (size === null ? [] : formatCount(size)));
  const held = willHold ? " Its next run will be held until someone releases it." : "";
  const approval = needsApproval ? " A second account has to approve the change first." : "";
  return `Feeds the delivery “${name}”: ${sizes.join(" → ")} members.${approval}${held}`;
}

export const audienceSaveCommand: Command = new Command("save")
  .description("save a rule as an audience, or as a new version if the name exists")
  .argument("<name>", "the audience's name")
  .argument("<rule>", RULE_HELP)
  .action(async (name: string, argument: string, _options, command: Command) => {
    const rule = await readRule(argument);
    const { api, report } = openSession(command);
    const saved = await api.post<SavedAudience>("/audiences", { name, rule });
    report(saved, () => [
      `Saved version ${saved.version} of “${saved.name}”.`,
      `Members: ${formatCount(saved.count)}`,
      `ID: ${saved.id}`,
      ...saved.deliveries.map(describeEffect),
    ]);
  });
