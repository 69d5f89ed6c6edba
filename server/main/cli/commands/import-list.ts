import { Command, Option } from "commander";
import type { ListResult } from "#shared/lists";
import { runJob } from "../client/follow-job";
import { withReadingOptions } from "../client/reading-options";
import { openSession } from "../client/session";
import { formatCount } from "../client/terminal";
import { checkWritable, saveToFile, uploadFile } from "../client/transfer";

interface Options {
  name: string;
  append?: boolean;
  replace?: boolean;
  unmatched?: string;
  dateOrder?: string;
}

async function importList(file: string, options: Options, command: Command): Promise<void> {
  const { append, replace, unmatched, dateOrder: _dateOrder, ...choices } = options;
  if (unmatched) {
    await checkWritable(unmatched);
  }
  const { api, report } = openSession(command);
  const upload = await uploadFile(api, file, "/lists/uploads");
  const { jobId, result } = await runJob<ListResult>(api, "/lists", {
    ...choices,
    uploadId: upload.id,
    mode: append ? "append" : replace ? "replace" : "create",
  });
  if (unmatched) {
    const path = `/audiences/${result.id}/versions/${result.version}/unmatched`;
    await saveToFile(await api.open("GET", path), unmatched);
  }
  report({ ...result, jobId }, () => [
    `Saved version ${result.version} of “${result.name}”.`,
    `Entries: ${formatCount(result.rows)}`,
    `Matched: ${formatCount(result.matched)}`,
    `Unmatched: ${formatCount(result.unmatched)}`,
    `Members: ${formatCount(result.count)}`,
    `ID: ${result.id}`,
  ]);
}

export const importListCommand: Command = withReadingOptions(new Command("list"))
  .description("match a list of IDs, raw or hashed, to users and save them as an audience")
  .argument("<file>", "one ID a line or a table, or - for stdin")
  .requiredOption("--name <name>", "the audience's name")
  .option(
    "--id-type <type>",
    "user, or an identifier type such as email (default: the list's own, or user)",
  )
  .option("--id <column>", "the column of IDs, in a file with a header")
  .option("--append", "add to the list if it exists")
  .addOption(
    new Option("--replace", "replace the members if the audience exists").conflicts("append"),
  )
  .addOption(
    new Option("--date-order <order>", "taken by every import; a list holds no dates").choices([
      "dmy",
      "mdy",
    ]),
  )
  .option("--country <code>", "for phone numbers without a country code, such as CN")
  .option("--unmatched <file>", "write the entries that matched nobody to this CSV file")
  .action(importList);
