import { writeFile } from "node:fs/promises";
import { Command, InvalidArgumentError, Option } from "commander";
import type { ImportResult, ImportTrial, UserImport } from "#shared/imports";
import type { TagKind } from "#shared/tags";
import type { Api } from "../client/api";
import { CommandError } from "../client/errors";
import { runJob } from "../client/follow-job";
import {
  describeMatch,
  type MatchOptions,
  parseTypedColumn,
  readKey,
  saveUnmatched,
  withKeyOptions,
} from "../client/matching";
import { withReadingOptions } from "../client/reading-options";
import { collect, openSession } from "../client/session";
import { formatCount, table } from "../client/terminal";
import { checkWritable, saveToFile, uploadFile } from "../client/transfer";
import { importRollbackCommand } from "./import-rollback";

const KINDS: readonly TagKind[] = ["choice", "number", "date", "boolean"];

interface Options
  extends Partial<Omit<UserImport, "uploadId" | "identifiers" | "kinds" | "match">>,
    MatchOptions {
  identifier?: UserImport["identifiers"];
  kind?: UserImport["kinds"];
  rejected?: string;
  dryRun?: boolean;
  tagColumn?: string;
  valueColumn?: string;
  dimension?: string[];
  wide?: boolean;
}

function parseIdentifier(
  text: string,
  earlier: UserImport["identifiers"] = [],
): UserImport["identifiers"] {
  return [...earlier, parseTypedColumn(text)];
}

/** A column's name may hold `=`, but a kind cannot, so the text is split next to that. */
export function parseKind(text: string, earlier: UserImport["kinds"] = []): UserImport["kinds"] {
  const [, column, given] = text.match(/^(.+)=([^=]+)$/s) ?? [];
  const kind = KINDS.find((known) => known === given);
  if (!column || !kind) {
    throw new InvalidArgumentError(`Write it as COLUMN=KIND, with one of ${KINDS.join(", ")}.`);
  }
  return [...earlier, { column, kind }];
}

export function describeRejected(rows: number, file: string | undefined): string[] {
  const where = file
    ? `They are listed with their reasons in ${file}.`
    : "Download them with their reasons from the Jobs page, or import with --rejected FILE.";
  return [`Rejected rows: ${formatCount(rows)}`, ...(rows > 0 ? [where] : [])];
}

export async function saveRejected(
  api: Api,
  jobId: string,
  rows: number,
  file: string | undefined,
): Promise<void> {
  if (!file) return;
  // The rows of an earlier run must not pass for this one's.
  if (rows === 0) return writeFile(file, "");
  await saveToFile(await api.open("GET", `/imports/${jobId}/rejected`), file);
}

function describe(result: ImportResult, files: Options): string[] {
  const lines = [
    `Rows: ${formatCount(result.rows)}`,
    ...describeMatch(result, files.unmatched),
    `Users: ${formatCount(result.users)} (${formatCount(result.newUsers)} new)`,
    ...describeRejected(result.rejected, files.rejected),
  ];
  const tags = table(result.tags, [
    { heading: "TAG", cell: ({ key }) => key },
    { heading: "KIND", cell: ({ kind }) => kind },
    { heading: "CHANGE", cell: ({ created }) => (created ? "created" : "updated") },
  ]);
  return result.tags.length > 0 ? [...lines, "", ...tags] : lines;
}

function describeTrial(result: ImportTrial, files: Options): string[] {
  const tags = table(result.tags, [
    {
      heading: "TAG",
      cell: ({ key, dimensions }) => (dimensions ? `${key} by ${dimensions.join(", ")}` : key),
    },
    { heading: "KIND", cell: ({ kind }) => kind },
    { heading: "CHANGE", cell: ({ created }) => (created ? "create" : "update") },
    { heading: "USERS", cell: ({ users }) => formatCount(users) },
  ]);
  return [
    "Nothing was published. The import would give:",
    ...describe({ ...result, tags: [] }, files),
    ...(result.tags.length > 0 ? ["", ...tags] : []),
  ];
}

function longForm({
  tagColumn: tag,
  valueColumn: value,
  dimension: dimensions,
  wide,
}: Options): UserImport["long"] {
  if (tag !== undefined && value !== undefined) return { tag, value, dimensions };
  if ((tag ?? value ?? dimensions) !== undefined)
    throw new CommandError("Give both --tag-column and --value-column.");
  return wide ? false : undefined;
}

async function importUsers(file: string, options: Options, command: Command): Promise<void> {
  const {
    identifier,
    kind,
    rejected,
    dryRun,
    tagColumn,
    valueColumn,
    dimension,
    wide,
    match,
    createUnmatched,
    unmatched,
    ...choices
  } = options;
  const key = readKey(options);
  const long = longForm(options);
  if (key.id === undefined && !choices.rowIds) {
    throw new CommandError(
      "Name the column of user IDs with --id, one of identifiers with --match, or number the rows with --row-ids.",
    );
  }
  for (const path of [rejected, unmatched]) if (path) await checkWritable(path);
  const { api, report } = openSession(command);
  const upload = await uploadFile(api, file);
  const path = `/imports/users${dryRun ? "/dry-run" : ""}`;
  const { jobId, result } = await runJob<ImportResult>(api, path, {
    ...choices,
    ...key,
    long,
    uploadId: upload.id,
    identifiers: identifier,
    kinds: kind,
  });
  await saveRejected(api, jobId, result.rejected, rejected);
  await saveUnmatched(api, jobId, result, unmatched);
  report({ ...result, jobId }, () =>
    dryRun ? describeTrial(result as ImportTrial, options) : describe(result, options),
  );
}

export function readingValues(name: string): Command {
  return withReadingOptions(new Command(name))
    .argument("<file>", "CSV, TSV, aligned text, XLSX, JSON or Parquet, or - for stdin")
    .addOption(
      new Option("--date-order <order>", "how to read 03/04/2024").choices(["dmy", "mdy"]),
    );
}

export function readingFile(name: string): Command {
  return readingValues(name).option(
    "--rejected <file>",
    "write the rejected rows, with their reasons, to this CSV file",
  );
}

function readingTable(name: string): Command {
  return withKeyOptions(readingFile(name))
    .option(
      "--identifier <type=column>",
      "a column of identifiers; for digests, such as email:sha256=Mail (repeatable)",
      parseIdentifier,
    )
    .option("--tag-column <column>", "for a row per user and tag: the column of tag keys")
    .option("--value-column <column>", "and the column of their values")
    .addOption(
      new Option("--wide", "a column for each tag, whatever the headings are").conflicts([
        "tagColumn",
        "valueColumn",
      ]),
    )
    .option("--dry-run", "read the whole file and report what would change, but publish nothing")
    .option("--multi <column>", "a column with several values a cell (repeatable)", collect)
    .option("--multi-separator <text>", "what stands between those values (default: |)");
}

const importUsersCommand: Command = readingTable("users")
  .description("import a table with one user a row; each other column becomes a tag")
  .addOption(new Option("--row-ids", "number the rows from 1 instead").conflicts(["id", "match"]))
  .option("--same-rows", "with --row-ids: the rows are the users who have those numbers already")
  .option("--kind <column=kind>", `one of ${KINDS.join(", ")} (repeatable)`, parseKind)
  .option(
    "--case-sensitive <column>",
    "a new tag whose values differ by case (repeatable)",
    collect,
  )
  .option(
    "--dimension <column>",
    "with --tag-column: a tag has a value for each of this column's (repeatable)",
    collect,
  )
  .option("--skip <column>", "a column to leave out (repeatable)", collect)
  .option("--replace", "also clear the file's tags for everyone who is not in it")
  .option("--override", "publish it even if a quality rule would hold it")
  .addOption(new Option("--decimal-mark <mark>", "how to read 1,234").choices([".", ","]))
  .action(importUsers);

const importIdentifiersCommand: Command = readingTable("identifiers")
  .description("import identifiers alone, any number of rows a user; other columns are left out")
  .option("--add", "keep the identifiers that these users have, instead of replacing them")
  .action((file: string, { add, ...options }: Options & { add?: boolean }, command: Command) => {
    if ((options.id ?? options.match) === undefined || !options.identifier) {
      throw new CommandError("Name the columns with --id COLUMN and --identifier TYPE=COLUMN.");
    }
    return importUsers(file, { ...options, identifiersOnly: true, addIdentifiers: add }, command);
  });

export const importCommands: readonly Command[] = [
  importUsersCommand,
  importIdentifiersCommand,
  importRollbackCommand,
];
