import { createHash } from "node:crypto";
import { Command } from "commander";
import type { Restored } from "#admin/operations/backup/restore";
import type { Backup } from "#shared/operations";
import type { Api } from "../client/api";
import { CommandError } from "../client/errors";
import { runJob } from "../client/follow-job";
import { openSession } from "../client/session";
import { formatCount, print, showProgress, warn } from "../client/terminal";
import { checkWritable, writeWhole } from "../client/transfer";
import { loadServer } from "../local/load-server";

async function download(api: Api, backup: Backup, path: string): Promise<void> {
  const response = await api.open("GET", `/backups/${backup.id}/file`);
  async function* checked(): AsyncIterable<Uint8Array> {
    const digest = createHash("sha256");
    let bytes = 0;
    try {
      for await (const chunk of response) {
        digest.update(chunk);
        bytes += chunk.length;
        showProgress("Downloading the backup", bytes / backup.bytes);
        yield chunk;
      }
    } catch {
      throw new CommandError("The download was cut off.");
    }
    if (digest.digest("hex") !== backup.sha256) {
      throw new CommandError("The download differs from the backup that the server wrote.");
    }
  }
  await writeWhole(checked(), path, { isBackup: true });
}

const backupCommand = new Command("backup")
  .description("copy both stores, the files and the secret, while the server goes on serving")
  .argument("<file>", "where to write it")
  .action(async (file: string, _options, command: Command) => {
    const { api, report } = openSession(command);
    await checkWritable(file);
    const { result: backup } = await runJob<Backup>(api, "/backups");
    await download(api, backup, file);
    (await api.open("DELETE", `/backups/${backup.id}`)).resume();
    const { bytes, sha256, users, takenAt } = backup;
    report({ file, bytes, sha256, users, takenAt }, () => [
      `Backed up ${formatCount(users)} users to ${file} (${(bytes / 1e6).toFixed(1)} MB).`,
    ]);
  });

const ledgerCommand = new Command("ledger")
  .description("copy the ledger of erasures and opt-outs, which a restore applies")
  .argument("<file>", "where to write it")
  .action(async (file: string, _options, command: Command) => {
    const { api, report } = openSession(command);
    await checkWritable(file);
    await writeWhole(await api.open("GET", "/ledger"), file, { isBackup: true });
    report({ file }, () => [`Wrote the ledger to ${file}.`]);
  });

function describeRestored({ users, takenAt, dataDirectory, ledger }: Restored): string[] {
  const applied = ledger && [
    `Applied the ledger ${ledger.path}.`,
    `  Users erased again: ${formatCount(ledger.erased)}`,
    `  Changes to the suppression list: ${formatCount(ledger.changes)}`,
    `  Other users who had opted out, now suppressed by their IDs: ${formatCount(ledger.listed)}`,
  ];
  return [
    `Restored ${formatCount(users)} users, as of ${takenAt}, into ${dataDirectory}.`,
    ...(applied ?? []),
    "It runs no schedule and calls no webhook until `corral resume`.",
  ];
}

const restoreCommand = new Command("restore")
  .description("fill an empty data directory from a backup; no server is needed")
  .argument("<file>", "a file that `corral backup` wrote")
  .option("--ledger <file>", "the ledger of erasures and opt-outs (default: where it was kept)")
  .option("--no-ledger", "bring back even those who were erased or opted out after the backup")
  .action(async (file: string, { ledger }: { ledger?: string | false }, command: Command) => {
    const { data, json } = command.optsWithGlobals<{ data?: string; json?: boolean }>();
    const { restoreBackup } = await loadServer();
    const restored = await restoreBackup(file, {
      directory: data,
      ledger,
      progress: ({ message }, fraction) => showProgress(message, fraction),
    });
    warn(restored.warnings);
    print(json ? [JSON.stringify(restored)] : describeRestored(restored));
  });

const resumeCommand = new Command("resume")
  .description("let a restored workspace run its schedules and call its webhooks")
  .action(async (_options, command: Command) => {
    const { api, report } = openSession(command);
    const result = await api.post<{ resumed: boolean }>("/workspace/resume");
    report(result, () => [
      result.resumed ? "Schedules and webhooks run again." : "The workspace was not paused.",
    ]);
  });

export const operationCommands: readonly Command[] = [
  backupCommand,
  ledgerCommand,
  restoreCommand,
  resumeCommand,
];
