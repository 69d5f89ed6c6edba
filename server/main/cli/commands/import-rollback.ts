import { Command } from "commander";
import type { LastImport, RollbackResult } from "#shared/imports";
import { CommandError } from "../client/errors";
import { runJob } from "../client/follow-job";
import { openSession } from "../client/session";
import { formatCount } from "../client/terminal";

async function rollBack(
  given: string | undefined,
  options: { restoreConsent?: boolean },
  command: Command,
): Promise<void> {
  const { api, report } = openSession(command);
  const last = (await api.get<{ import: LastImport | null }>("/imports/last")).import;
  if (!last) throw new CommandError("There is no import to roll back.");
  const path = `/imports/${encodeURIComponent(given ?? last.jobId)}/rollback`;
  const { jobId, result } = await runJob<RollbackResult>(api, path, options);
  const lists = {
    "Tags restored": result.restoredTags,
    "Tags removed": result.removedTags,
    "Identifiers restored": result.restoredIdentifierTypes,
  };
  report({ ...result, fileName: last.fileName, jobId }, () => [
    `Rolled back the import of ${last.fileName}.`,
    `Users removed: ${formatCount(result.removedUsers)}`,
    ...Object.entries(lists).flatMap(([label, keys]) =>
      keys.length > 0 ? `${label}: ${keys.join(", ")}` : [],
    ),
  ]);
}

export const importRollbackCommand: Command = new Command("rollback")
  .description("undo the last import of a file of users or identifiers")
  .argument("[job]", "the import's job ID, to make sure that it is the last")
  .option("--restore-consent", "also bring back the consents that the import took away")
  .action(rollBack);
