import { MIGRATIONS } from "./migrations";
import { OWNED_TABLES } from "./schema";
import { Deferred, deferred, join, raw, render, Sql, sql } from "./sql";

const FIXED_TABLES = MIGRATIONS.flat()
  .filter((step) => step instanceof Sql)
  .flatMap(
    (statement) => /CREATE TABLE IF NOT EXISTS (\w+)/.exec(render(statement).text)?.[1] ?? [],
  );
const TABLES = [...FIXED_TABLES, OWNED_TABLES];
const BEFORE_TABLE = new RegExp(
  String.raw`(?<=\b(?:FROM|(?<!ARRAY )JOIN)\s+)(?=(?:${TABLES.join("|")})\b(?!\.))`,
);

type Part = Sql["parts"][number];

/** Adds the statement's parts to `flat`, with adjacent texts joined. */
function flatten({ parts }: Sql, flat: Part[]): Part[] {
  for (const part of parts) {
    if (part instanceof Sql) flatten(part, flat);
    else if (typeof part === "string" && typeof flat.at(-1) === "string")
      flat.push(flat.pop() + part);
    else flat.push(part);
  }
  return flat;
}

/**
 * Puts the database before each of Corral's tables that follows a FROM or a JOIN.
 * Only text that the code wrote is searched, since values travel apart from it.
 */
export function qualifyTables(select: Sql, database: Sql): Sql {
  const qualified = flatten(select, []).map((part) => {
    if (part instanceof Deferred)
      return deferred(async () => qualifyTables(await part.complete(), database));
    if (typeof part !== "string") return new Sql([part]);
    const pieces = part.split(BEFORE_TABLE).map(raw);
    return join(
      pieces.map((piece, index) => (index === 0 ? piece : sql`${database}.${piece}`)),
      "",
    );
  });
  return join(qualified, "");
}
