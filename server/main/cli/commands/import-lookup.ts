import { type Command, Option } from "commander";
import type { LookupImport, LookupImportResult } from "#shared/lookups";
import { runJob } from "../client/follow-job";
import { collect, openSession } from "../client/session";
import { formatCount } from "../client/terminal";
import { uploadFile } from "../client/transfer";
import { parseKind, readingValues } from "./import-users";

interface Options extends Partial<Omit<LookupImport, "uploadId">> {
  kind?: LookupImport["kinds"];
}

async function importLookup(file: string, options: Options, command: Command): Promise<void> {
  const { kind: kinds, ...choices } = options;
  const { api, report } = openSession(command);
  const upload = await uploadFile(api, file);
  const { jobId, result } = await runJob<LookupImportResult>(api, "/imports/lookups", {
    ...choices,
    kinds,
    uploadId: upload.id,
  });
  report({ ...result, jobId }, () => [
    `Rows: ${formatCount(result.rows)}`,
    `Keys in ${result.name}: ${formatCount(result.keys)}`,
    `Columns: ${result.columns.map(({ name, type }) => `${name} (${type})`).join(", ")}`,
  ]);
}

export const importLookupCommand: Command = readingValues("lookup")
  .description("import a table, such as products, whose columns rules and analyses can look up")
  .requiredOption("--name <name>", "small letters, digits and _; a table of that name is replaced")
  .requiredOption("--key <column>", "the column that an event's property is matched with")
  .option("--skip <column>", "a column to leave out (repeatable)", collect)
  .option("--kind <column=kind>", "choice, number, date or boolean (repeatable)", parseKind)
  .option("--multi <column>", "a column whose cells are lists (repeatable)", collect)
  .option("--multi-separator <text>", "what stands between a list's items (default: |)")
  .addOption(new Option("--decimal-mark <mark>", "how to read 1,234").choices([".", ","]))
  .option("--force", "replace the table although its keys seem to have lost their leading zeros")
  .action(importLookup);
