import { Command } from "commander";
import type { Tag, ValueList } from "#shared/tags";
import { foldName } from "#shared/text";
import type { Api } from "../client/api";
import { CommandError } from "../client/errors";
import { collect, openSession, type Session } from "../client/session";
import { formatCount, showProgress, table } from "../client/terminal";

const PAGE_SIZE = 100_000;

async function listTags({ api, report }: Session): Promise<void> {
  const result = await api.get<{ tags: Tag[] }>("/tags");
  report(result, () =>
    table(result.tags, [
      { heading: "KEY", cell: ({ key }) => key },
      { heading: "KIND", cell: ({ kind, multiple }) => (multiple ? `${kind}, multiple` : kind) },
      { heading: "USERS", cell: ({ users }) => formatCount(users), numeric: true },
      { heading: "VALUES", cell: ({ valueCount }) => formatCount(valueCount), numeric: true },
      { heading: "NAME", cell: ({ name }) => name },
    ]),
  );
}

/** The query that asks for one combination, from options of the form NAME=VALUE. */
async function combinationQuery(api: Api, path: string, given: readonly string[]): Promise<string> {
  const { key, dimensions } = await api.get<Tag>(path);
  const values = dimensions.flatMap((name) => {
    const option = given.find((text) => foldName(text).startsWith(`${foldName(name)}=`));
    return option?.split("=").slice(name.split("=").length).join("=") ?? [];
  });
  if (values.length !== dimensions.length || given.length !== dimensions.length) {
    const wanted = dimensions.map((name) => `--dimension ${name}=VALUE`).join(" ");
    throw new CommandError(
      wanted ? `For “${key}”, give ${wanted}.` : `“${key}” has no dimensions.`,
    );
  }
  return values.map((value) => `&dimensions=${encodeURIComponent(value)}`).join("");
}

async function listValues(
  { api, report }: Session,
  key: string,
  dimensions: readonly string[],
): Promise<void> {
  const path = `/tags/${encodeURIComponent(key)}`;
  const combination = await combinationQuery(api, path, dimensions);
  let values: ValueList["values"] = [];
  for (let more = true; more; ) {
    showProgress(`Reading values (${formatCount(values.length)})`);
    const page = await api.get<ValueList>(
      `${path}/values?limit=${PAGE_SIZE}&offset=${values.length}${combination}`,
    );
    values = values.concat(page.values);
    more = page.more;
  }
  report({ values }, () =>
    table(values, [
      { heading: "USERS", cell: ({ count }) => formatCount(count), numeric: true },
      { heading: "VALUE", cell: ({ value, label }) => (label ? `${value} (${label})` : value) },
    ]),
  );
}

export const tagsCommand: Command = new Command("tags")
  .description("list the tags, or all values of one with their counts")
  .argument("[key]", "the tag whose values to list")
  .option("--dimension <name=value>", "for a tag with dimensions: one for each", collect)
  .action(
    (key: string | undefined, { dimension = [] }: { dimension?: string[] }, command: Command) =>
      key === undefined
        ? listTags(openSession(command))
        : listValues(openSession(command), key, dimension),
  );
