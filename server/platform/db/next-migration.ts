import type { Migration } from "./migrate";
import { isReleased } from "./releases";

export interface NextMigration {
  readonly name: string;
  /** The migrations that it builds on. */
  readonly earlier: Migration[];
}

/** A new migration of that name or, without one, the newest, unless users already have it. */
export function chooseMigration(migrations: Migration[], name?: string): NextMigration {
  if (name !== undefined) {
    const number = String(migrations.length + 1).padStart(4, "0");
    return { name: `${number}_${name}`, earlier: migrations };
  }
  const newest = migrations.at(-1);
  if (!newest || isReleased(newest.name)) {
    throw new Error(
      "The newest migration is released, so it is frozen. Start the next one with `npm run db:generate -- NAME`.",
    );
  }
  return { name: newest.name, earlier: migrations.slice(0, -1) };
}

/** What follows this line in a migration was written by hand, and a rewrite keeps it. */
const CONVERSIONS = "-- Conversions of stored data";

export function withConversions(generated: string, replaced = ""): string {
  const start = replaced.indexOf(CONVERSIONS);
  return start < 0 ? generated : `${generated}\n${replaced.slice(start)}`;
}
