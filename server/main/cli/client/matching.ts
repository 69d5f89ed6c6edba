// How an import's rows name their users: by ID, or by an identifier.

import { writeFile } from "node:fs/promises";
import { type Command, InvalidArgumentError, Option } from "commander";
import { countLeftOut, type Match, type MatchFigures } from "#shared/matching";
import type { Api } from "./api";
import { CommandError } from "./errors";
import { formatCount } from "./terminal";
import { saveToFile } from "./transfer";

interface TypedColumn {
  type: string;
  column: string;
}

export interface MatchOptions {
  match?: TypedColumn;
  createUnmatched?: boolean;
  unmatched?: string;
}

/** A column's name may hold `=`, but a type cannot, so the text is split next to that. */
export function parseTypedColumn(text: string): TypedColumn {
  const [, type, column] = text.match(/^([^=]+)=(.+)$/s) ?? [];
  if (!type || !column) {
    throw new InvalidArgumentError("Write it as TYPE=COLUMN, such as email=Mail.");
  }
  return { type, column };
}

export function withKeyOptions(command: Command): Command {
  return command
    .option("--id <column>", "the column of user IDs")
    .addOption(
      new Option(
        "--match <type=column>",
        "or find the users by a column of identifiers, raw or hashed, such as email=Mail",
      )
        .argParser(parseTypedColumn)
        .conflicts("id"),
    )
    .option(
      "--unmatched <file>",
      "with --match: write the rows that matched nobody or several users to this CSV file",
    )
    .option("--create-unmatched", "with --match: make a user for each identifier that nobody has")
    .option("--country <code>", "for phone numbers without a country code, such as CN", (text) =>
      text.toUpperCase(),
    );
}

export function readKey({
  id,
  match,
  createUnmatched,
  unmatched,
}: MatchOptions & { id?: string | undefined }): { id: string | undefined; match?: Match } {
  if (match) return { id: match.column, match: { type: match.type, create: !!createUnmatched } };
  if (createUnmatched || unmatched !== undefined)
    throw new CommandError("--unmatched and --create-unmatched go with --match TYPE=COLUMN.");
  return { id };
}

export async function saveUnmatched(
  api: Api,
  jobId: string,
  figures: Partial<MatchFigures>,
  file: string | undefined,
): Promise<void> {
  if (!file) return;
  // The rows of an earlier run must not pass for this one's.
  if (countLeftOut(figures) === 0) return writeFile(file, "");
  await saveToFile(await api.open("GET", `/imports/${jobId}/unmatched`), file);
}

export function describeMatch(figures: Partial<MatchFigures>, file: string | undefined): string[] {
  const { matched, unmatched = 0, ambiguous = 0, created = 0 } = figures;
  if (matched === undefined) return [];
  const where = file
    ? `The rows that were left out are listed with their reasons in ${file}.`
    : "Download the rows that were left out from the Jobs page, or import with --unmatched FILE.";
  return [
    `Matched rows: ${formatCount(matched)}`,
    `Unmatched rows: ${formatCount(unmatched)}${created > 0 ? ` (${formatCount(created)} went to new users)` : ""}`,
    `Ambiguous rows: ${formatCount(ambiguous)}`,
    ...(countLeftOut(figures) > 0 ? [where] : []),
  ];
}
