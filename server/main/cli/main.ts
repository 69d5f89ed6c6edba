import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Command, Option } from "commander";
import { packageRoot } from "#platform/config/package-root";
import { CommandError, describeError } from "./client/errors";
import { tell } from "./client/terminal";
import { audienceSaveCommand } from "./commands/audience-save";
import { destinationCommand } from "./commands/destination";
import { estimateCommand } from "./commands/estimate";
import { exportCommand } from "./commands/export";
import { funnelCommand } from "./commands/funnel";
import { importEventsCommand } from "./commands/import-events";
import { importListCommand } from "./commands/import-list";
import { importLookupCommand } from "./commands/import-lookup";
import { importCommands } from "./commands/import-users";
import { liftCommand } from "./commands/lift";
import { lookalikeCommand } from "./commands/lookalike";
import { mergeCommand } from "./commands/merge";
import { operationCommands } from "./commands/operations";
import { overlapCommand } from "./commands/overlap";
import {
  eraseCommand,
  suppressCommand,
  suppressedCommand,
  userExportCommand,
} from "./commands/privacy";
import { qualityCommand } from "./commands/quality";
import { sendCommand } from "./commands/send";
import { tagsCommand } from "./commands/tags";
import { tgiCommand } from "./commands/tgi";
import { loadServer } from "./local/load-server";

const serveCommand = new Command("serve")
  .description("start the server")
  .option("--host <host>", "the address to listen on (default: CORRAL_HOST or 127.0.0.1)")
  .option("--port <port>", "0 picks a free one (default: CORRAL_PORT or 3000)")
  .option("--demo", "load synthetic sample data if the workspace is empty")
  .addOption(new Option("--dev", "compile pages as they change").hideHelp())
  .action(async (_options, command: Command) => {
    const { serve } = await loadServer();
    await serve(command.optsWithGlobals());
    // Next keeps timers of its own running.
    process.exit();
  });

const importCommand = new Command("import").description("load data");
for (const command of [
  ...importCommands,
  importListCommand,
  importEventsCommand,
  importLookupCommand,
])
  importCommand.addCommand(command);

const program = new Command("corral")
  .description("Corral: exact audiences from your own data")
  .version(JSON.parse(readFileSync(join(packageRoot, "package.json"), "utf8")).version)
  .option("--data <directory>", "the data directory (default: CORRAL_DATA or ./data)")
  .option("--json", "print the result as one JSON document")
  .addCommand(serveCommand)
  .addCommand(importCommand)
  .addCommand(mergeCommand)
  .addCommand(qualityCommand)
  .addCommand(tagsCommand)
  .addCommand(estimateCommand)
  .addCommand(
    new Command("audience").description("work with audiences").addCommand(audienceSaveCommand),
  )
  .addCommand(exportCommand)
  .addCommand(destinationCommand)
  .addCommand(sendCommand)
  .addCommand(suppressCommand)
  .addCommand(suppressedCommand)
  .addCommand(eraseCommand)
  .addCommand(new Command("user").description("work with one user").addCommand(userExportCommand))
  .addCommand(tgiCommand)
  .addCommand(overlapCommand)
  .addCommand(lookalikeCommand)
  .addCommand(funnelCommand)
  .addCommand(liftCommand);
for (const command of operationCommands) program.addCommand(command);

function showGlobalOptions(command: Command): void {
  command.configureHelp({ showGlobalOptions: true }).commands.forEach(showGlobalOptions);
}
showGlobalOptions(program);

function fail(error: unknown): never {
  describeError(error).forEach(tell);
  process.exit(error instanceof CommandError ? error.exitCode : 1);
}

// A reader such as `head` closes the pipe when it has had enough.
process.stdout.on("error", (error) => (error.code === "EPIPE" ? process.exit() : fail(error)));

await program.parseAsync().catch(fail);
