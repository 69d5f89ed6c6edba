// What the small writes say of their users, and a plain record of it to check Corral's answers against.
import type { RuleNode } from "../server/shared/rule";
import { DAYS, FIRST_DAY, MOST_SPEND } from "./data-set";
import { RuleDealer } from "./rules";

export type Traits = Record<string, string | number | boolean | string[]>;

/** With the ID, they make a file of 1,000 columns. */
export const WIDE_TAGS = Array.from({ length: 999 }, (_, index) => `trait_${index}`);

/** Every `identify` gives it a value that no other has, so it marks the users that the record knows in full. */
export const VISIT = "trait_4";

/** A later file replaces the mark with a value that other users share. */
export function isVisitor(traits: Traits): boolean {
  return String(traits[VISIT]).startsWith("visit ");
}

export class TraitDealer extends RuleDealer {
  private visits = 0;

  private day(): string {
    const time = Date.parse(FIRST_DAY) + Math.floor(this.random() * DAYS) * 86_400_000;
    return new Date(time).toISOString().slice(0, 10);
  }

  /** Few choices, many choices, a number and a date take turns. */
  cells(tags: readonly string[]): Traits {
    const cells = [
      () => `plan ${Math.floor(this.random() * 5)}`,
      () => `page ${Math.floor(5000 ** this.random())}`,
      () => Math.floor(this.random() * 100_000) / 100,
      () => this.day(),
    ];
    return Object.fromEntries(
      tags.map((tag) => [tag, cells[Number(tag.split("_")[1]) % cells.length]?.() ?? ""]),
    );
  }

  /** Thirty traits, eight of which every user of the data set has already. */
  traits(): Traits {
    const one = (tag: Parameters<RuleDealer["values"]>[0]): string => this.values(tag, 1).join();
    return {
      ...this.cells(WIDE_TAGS.slice(0, 22)),
      [VISIT]: `visit ${this.visits++}`,
      gender: one("gender"),
      age: one("age"),
      platform: one("platform"),
      city: one("city"),
      level: one("level"),
      interests: this.values("interests", 3).map(String),
      spend: Math.floor(this.random() ** 3 * MOST_SPEND * 100) / 100,
      joined: this.day(),
    };
  }
}

/** For rules of `and`, `tag`, `has` and `range` with `gte` alone. */
export function matches(traits: Traits, node: RuleNode): boolean {
  if (node.type === "and") return node.children.every((child) => matches(traits, child));
  const values = "tag" in node ? [traits[node.tag] ?? []].flat() : [];
  if (node.type === "has") return values.length > 0;
  if (node.type === "tag") return values.some((value) => node.in.includes(value));
  if (node.type === "range") return values.some((value) => Number(value) >= Number(node.gte));
  throw new Error(`No check for ${node.type}`);
}
