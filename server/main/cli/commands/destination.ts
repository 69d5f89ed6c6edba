import { Command } from "commander";
import type { Destination, DestinationCheck, SavedDestination } from "#shared/destinations";
import type { Api } from "../client/api";
import { CommandError } from "../client/errors";
import { openSession, readJsonArgument } from "../client/session";

function check(api: Api, destination: string): Promise<DestinationCheck> {
  return api.post(`/destinations/${encodeURIComponent(destination)}/checks`);
}

const addCommand = new Command("add")
  .description("add a destination, and test the connection")
  .argument("<name>", "the destination's name")
  .argument("<settings>", "JSON text, @FILE, or @- for stdin")
  .option(
    "--needs-approval",
    "have a second account approve each sync, and changes to its audience",
  )
  .action(async (name: string, argument: string, options: object, command: Command) => {
    // The parser's reason quotes the text, which has secrets.
    const settings = await readJsonArgument(argument, () => "The settings are not valid JSON.");
    const { api, report } = openSession(command);
    const saved = await api.post<SavedDestination>("/destinations", { name, settings, ...options });
    const { problem } = await check(api, saved.id);
    report({ ...saved, works: !problem, warnings: problem ? [problem] : [] }, () => [
      `Added “${saved.name}”. The connection test ${problem ? "failed" : "passed"}.`,
      `ID: ${saved.id}`,
      ...Object.entries(saved.generated).map(
        ([key, value]) => `Its ${key}, shown this once: ${value}`,
      ),
    ]);
  });

const listCommand = new Command("list")
  .description("list the destinations")
  .action(async (_options, command: Command) => {
    const { api, report } = openSession(command);
    const listed = await api.get<{ destinations: Destination[] }>("/destinations");
    report(listed, () => listed.destinations.map(({ name, type }) => `${name} (${type})`));
  });

const testCommand = new Command("test")
  .description("test the connection to a destination")
  .argument("<destination>", "a name or ID")
  .action(async (destination: string, _options, command: Command) => {
    const { api, report } = openSession(command);
    const { problem } = await check(api, destination);
    if (problem) throw new CommandError(problem.message);
    report({ works: true }, () => ["The connection test passed."]);
  });

export const destinationCommand: Command = new Command("destination")
  .description("work with destinations")
  .addCommand(addCommand)
  .addCommand(listCommand)
  .addCommand(testCommand);
