import { type Command, Option } from "commander";
import type { EventImport, EventImportResult } from "#shared/events";
import { CommandError } from "../client/errors";
import { runJob } from "../client/follow-job";
import {
  describeMatch,
  type MatchOptions,
  readKey,
  saveUnmatched,
  withKeyOptions,
} from "../client/matching";
import { collect, openSession } from "../client/session";
import { formatCount } from "../client/terminal";
import { checkWritable, uploadFile } from "../client/transfer";
import { describeRejected, parseKind, readingFile, saveRejected } from "./import-users";

interface Options
  extends Partial<Omit<EventImport, "uploadId" | "timeZone" | "match">>,
    MatchOptions {
  timezone?: string;
  kind?: EventImport["kinds"];
  rejected?: string;
}

async function importEvents(file: string, options: Options, command: Command): Promise<void> {
  const {
    timezone: timeZone,
    kind: kinds,
    rejected,
    match,
    createUnmatched,
    unmatched,
    ...choices
  } = options;
  const key = readKey(options);
  if (key.id === undefined)
    throw new CommandError(
      "Name the column of user IDs with --id, or one of identifiers with --match.",
    );
  for (const path of [rejected, unmatched]) if (path) await checkWritable(path);
  const { api, report } = openSession(command);
  const upload = await uploadFile(api, file);
  const { jobId, result } = await runJob<EventImportResult>(api, "/imports/events", {
    ...choices,
    ...key,
    timeZone,
    kinds,
    uploadId: upload.id,
  });
  await saveRejected(api, jobId, result.rejected, rejected);
  await saveUnmatched(api, jobId, result, unmatched);
  report({ ...result, jobId }, () => [
    `Rows: ${formatCount(result.rows)}`,
    ...describeMatch(result, unmatched),
    `Events added: ${formatCount(result.events)}`,
    `Users: ${formatCount(result.users)} (${formatCount(result.newUsers)} new)`,
    ...describeRejected(result.rejected, rejected),
  ]);
}

export const importEventsCommand: Command = withKeyOptions(readingFile("events"))
  .description("import a table with one event a row; each other column becomes a property")
  .requiredOption("--time <column>", "the column of times: ISO, local, Unix or compact")
  .option("--event <column>", "the column of event names")
  .addOption(
    new Option("--event-name <name>", "or the one event that all rows are").conflicts("event"),
  )
  .option("--timezone <zone>", "for times without an offset (default: the workspace's)")
  .option("--skip <column>", "a column to leave out (repeatable)", collect)
  .option(
    "--kind <column=kind>",
    "choice keeps a property as written; number or date rewrites it (repeatable)",
    parseKind,
  )
  .option("--multi <column>", "a column whose cells are lists (repeatable)", collect)
  .option("--multi-separator <text>", "what stands between a list's items (default: |)")
  .option("--append", "also add rows that equal a stored event")
  .addOption(new Option("--decimal-mark <mark>", "how to read 1,234").choices([".", ","]))
  .action(importEvents);
