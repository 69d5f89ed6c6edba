import { Command } from "commander";
import type { Tag, ValueList } from "../../shared/tags";
import { openSession, type Session } from "../session";
import { formatCount, showProgress, table } from "../terminal";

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

async function listValues({ api, report }: Session, key: string): Promise<void> {
  let values: ValueList["values"] = [];
  for (let more = true; more; ) {
    showProgress(`Reading values (${formatCount(values.length)})`);
    const page = await api.get<ValueList>(
      `/tags/${encodeURIComponent(key)}/values?limit=${PAGE_SIZE}&offset=${values.length}`,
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
  .action((key: string | undefined, _options, command: Command) =>
    key === undefined ? listTags(openSession(command)) : listValues(openSession(command), key),
  );
