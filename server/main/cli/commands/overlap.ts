import { Command } from "commander";
import type { SavedAudience } from "#shared/audiences";
import type { Overlap } from "#shared/overlap";
import { foldName } from "#shared/text";
import { CommandError } from "../client/errors";
import { collect, openSession } from "../client/session";
import { formatCount, table } from "../client/terminal";

function describe({ audiences, regions, union, everyone }: Overlap): string[] {
  const marks = audiences.map(({ name }, position) => ({
    heading: name,
    cell: (region: Overlap["regions"][number]) =>
      region.audiences.includes(position) ? "in" : "-",
  }));
  return [
    ...table(regions, [
      ...marks,
      { heading: "USERS", cell: ({ count }) => formatCount(count), numeric: true },
    ]),
    `In at least one: ${formatCount(union)} of ${formatCount(everyone)}.`,
  ];
}

export const overlapCommand: Command = new Command("overlap")
  .description("count the users in every combination of two to ten audiences")
  .argument("<audiences...>", "names or IDs")
  .option("--save <name>", "save a region as a new audience: by default, the users who are in all")
  .option(
    "--outside <audience>",
    "with --save: one of the audiences that they must not be in (repeatable)",
    collect,
  )
  .action(
    async (
      audiences: string[],
      { save, outside = [] }: { save?: string; outside?: string[] },
      command: Command,
    ) => {
      const { api, report } = openSession(command);
      if (save === undefined) {
        if (outside.length > 0)
          throw new CommandError("--outside picks a region to save. Add --save NAME.");
        const overlap = await api.post<Overlap>("/overlap", { audiences });
        report(overlap, () => describe(overlap));
        return;
      }
      const inside = audiences.filter((name) => !outside.map(foldName).includes(foldName(name)));
      const saved = await api.post<SavedAudience>("/overlap/audiences", {
        name: save,
        inside,
        outside,
      });
      report(saved, () => [`Saved “${saved.name}” with ${formatCount(saved.count)} members.`]);
    },
  );
