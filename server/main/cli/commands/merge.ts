import { Command, Option } from "commander";
import type { MergeReport, MergeRequest, MergeResult, UndoResult } from "#shared/identity";
import type { Api } from "../client/api";
import { CommandError } from "../client/errors";
import { followJob, runJob } from "../client/follow-job";
import { withReadingOptions } from "../client/reading-options";
import { collect, openSession } from "../client/session";
import { formatCount, tell } from "../client/terminal";
import { checkWritable, uploadFile } from "../client/transfer";
import { saveRejected } from "./import-users";
import { describeEffects, describeHeld, describeJoined } from "./merge-report";

interface Options extends Partial<Omit<MergeRequest, "uploadId" | "pairs">> {
  undo?: string;
  rejected?: string;
}

const FILE_OPTIONS = [
  "encoding",
  "delimiter",
  "quotes",
  "sheet",
  "headerRow",
  "columns",
  "rejected",
];

/** The change is published by now, so a behaviour tag that cannot follow it does not fail the command. */
async function awaitRefreshes(api: Api, jobIds: readonly string[]): Promise<void> {
  for (const jobId of jobIds) {
    await followJob(api, jobId).catch((error: unknown) => {
      // Any other exit status is that of Ctrl-C.
      if (!(error instanceof CommandError) || error.exitCode !== 1) throw error;
      tell(`Warning: A behaviour tag was not worked out again (job ${jobId}). ${error.message}`);
    });
  }
}

function describeRows({ rows, rejected }: MergeResult, file: string | undefined): string[] {
  const where = file
    ? `They are listed with their reasons in ${file}.`
    : "To have them all with their reasons, give --rejected FILE.";
  return [
    `Rows: ${formatCount(rows)}`,
    `Rejected rows: ${formatCount(rejected)}`,
    ...(rejected > 0 ? [where] : []),
  ];
}

function describe(report: MergeReport, { by, dryRun, rejected }: Options): string[] {
  const { id, merged, groups, usersBefore, usersAfter } = report.result;
  return [
    ...(dryRun ? ["Nothing was published. The merge would give:"] : []),
    `Users: ${formatCount(usersBefore)} before, ${formatCount(usersAfter)} after`,
    `Merged: ${formatCount(merged + groups)} users into ${formatCount(groups)}`,
    ...(by ? [] : describeRows(report.result, rejected)),
    ...(id ? [`ID: ${id}`, `Undo it with “corral merge --undo ${id}”.`] : []),
    ...(dryRun ? describeJoined(report) : []),
    ...describeHeld(report),
    ...describeEffects(report),
  ];
}

async function undoMerge(id: string, { override }: Options, command: Command): Promise<void> {
  const { api, report } = openSession(command);
  const path = `/merges/${encodeURIComponent(id)}/undo`;
  const { jobId, result } = await runJob<UndoResult>(api, path, { override });
  await awaitRefreshes(api, result.refreshJobIds);
  report({ ...result, id, jobId }, () => [
    `Undid the merge ${id}.`,
    `Users restored: ${formatCount(result.restored)}`,
  ]);
}

async function merge(file: string | undefined, options: Options, command: Command): Promise<void> {
  const { undo, rejected, ...choices } = options;
  if ([file, choices.by, undo].filter((given) => given !== undefined).length !== 1)
    throw new CommandError("Give one of these: a file of pairs, --by TYPE or --undo ID.");
  if (undo !== undefined) return undoMerge(undo, options, command);
  if (rejected) await checkWritable(rejected);
  const { api, report } = openSession(command);
  const upload = file === undefined ? undefined : await uploadFile(api, file);
  const { jobId, result } = await runJob<MergeResult>(api, "/merges", {
    ...choices,
    uploadId: upload?.id,
  });
  const found = await api.get<MergeReport>(`/merge-reports/${jobId}`);
  await saveRejected(api, jobId, result.rejected, rejected);
  await awaitRefreshes(api, result.refreshJobIds);
  const { result: _result, ...details } = found;
  report({ ...result, jobId, report: details }, () => describe(found, options));
}

export const mergeCommand: Command = withReadingOptions(new Command("merge"))
  .description("merge users who are one person, or undo a merge")
  .argument("[file]", "a table with the columns from and into, or - for stdin")
  .option("--rejected <file>", "write the rejected rows, with their reasons, to this CSV file")
  .addOption(
    new Option("--by <type>", "merge the users who share an identifier of this type (repeatable)")
      .argParser(collect)
      .conflicts(FILE_OPTIONS),
  )
  .option("--dry-run", "report what would change, but publish nothing")
  .option("--override", "publish it even if a quality rule would hold it")
  .addOption(
    new Option("--undo <id>", "undo the merge with this ID").conflicts([...FILE_OPTIONS, "dryRun"]),
  )
  .action(merge);
