// Seeded random rules, each as RuleContent and as a WHERE clause for the wide table.
import { hash } from "node:crypto";
import type { RuleNode } from "../server/shared/rule";
import type { Dialect } from "./baselines";
import { CHOICES, type Choice, DAYS, FIRST_DAY, isMultiple, MOST_SPEND } from "./data-set";

export interface Condition {
  readonly node: RuleNode;
  where(dialect: Dialect): string;
}

// Up to here, testing each value on its own is faster in both engines than testing the list.
const FEW_VALUES = 4;

export function anyOf(tag: Choice, values: readonly number[]): Condition {
  const list = values.join(", ");
  return {
    node: { type: "tag", tag, in: values.map(String) },
    where(dialect) {
      const isFew = values.length <= FEW_VALUES;
      // DuckDB walks a written list value by value, but makes a hash table of a subquery.
      const set = isFew || dialect === "ClickHouse" ? `(${list})` : `(SELECT unnest([${list}]))`;
      if (!isMultiple(tag)) return `${tag} IN ${set}`;
      if (isFew) {
        const has = dialect === "DuckDB" ? "list_contains" : "has";
        return `(${values.map((value) => `${has}(${tag}, ${value})`).join(" OR ")})`;
      }
      if (dialect === "ClickHouse") return `arrayExists(value -> value IN ${set}, ${tag})`;
      // Eight times faster than `list_has_any`.
      const places = Array.from({ length: CHOICES[tag].draws }, (_, place) => place + 1);
      return `(${places.map((place) => `coalesce(${tag}[${place}] IN ${set}, false)`).join(" OR ")})`;
    },
  };
}

export function combine(type: "and" | "or", children: readonly Condition[]): Condition {
  return {
    node: { type, children: children.map(({ node }) => node) },
    where: (dialect) => `(${children.map((child) => child.where(dialect)).join(` ${type} `)})`,
  };
}

export function without(include: Condition, exclude: Condition): Condition {
  return {
    node: { type: "except", include: include.node, exclude: exclude.node },
    where: (dialect) => `(${include.where(dialect)} AND NOT (${exclude.where(dialect)}))`,
  };
}

/** The users who spend more than the share `from` of all users, and less than the share `to`. */
export function spendBetween(from: number, to: number): Condition {
  const [gte = "", lt = ""] = [from, to].map((share) => (share ** 3 * MOST_SPEND).toFixed(2));
  return {
    node: { type: "range", tag: "spend", gte, lt },
    where: () => `(spend >= '${gte}'::DECIMAL(9, 2) AND spend < '${lt}'::DECIMAL(9, 2))`,
  };
}

function joinedBetween(from: number, to: number): Condition {
  const [gte = "", lte = ""] = [from, to].map((share) =>
    new Date(Date.parse(FIRST_DAY) + Math.floor(share * DAYS) * 86_400_000)
      .toISOString()
      .slice(0, 10),
  );
  return {
    node: { type: "range", tag: "joined", gte, lte },
    where: () => `(joined >= '${gte}' AND joined <= '${lte}')`,
  };
}

/** Each tag of the typical rule, and how many of its values the rule lists. */
export const TYPICAL_SHAPE = [
  ["gender", 1],
  ["age", 3],
  ["city", 4],
  ["interests", 2],
] as const;

export class RuleDealer {
  private draws = 0;
  private readonly dealt = new Set<string>();

  constructor(private readonly seed: string) {}

  /** From 0 up to 1. */
  random(): number {
    return hash("sha256", `${this.seed} ${this.draws++}`, "buffer").readUInt32BE() / 2 ** 32;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[Math.floor(this.random() * items.length)] as Item;
  }

  values(tag: Choice, count: number): number[] {
    return this.valuesOf(CHOICES[tag], count);
  }

  /** Values come up as often as users have them, so popular ones, with large bitmaps, come up most. */
  valuesOf({ values, skewed }: { values: number; skewed: boolean }, count: number): number[] {
    const drawn = new Set<number>();
    while (drawn.size < count) {
      drawn.add(Math.floor(skewed ? (values + 1) ** this.random() : 1 + this.random() * values));
    }
    return [...drawn].sort((left, right) => left - right);
  }

  condition(tag: Choice, count: number): Condition {
    return anyOf(tag, this.values(tag, count));
  }

  /** Calls `make` until it gives a rule that has not been dealt before. */
  fresh(make: () => Condition): Condition {
    const rule = make();
    const text = rule.where("ClickHouse");
    if (this.dealt.has(text)) return this.fresh(make);
    this.dealt.add(text);
    return rule;
  }

  /** 4 conditions with 10 values. */
  typicalConditions(): Condition[] {
    return TYPICAL_SHAPE.map(([tag, values]) => this.condition(tag, values));
  }

  typical(): Condition {
    return this.fresh(() => combine("and", this.typicalConditions()));
  }

  /** 500 values in 50 conditions. The baselines are given them merged into two. */
  wide(): Condition {
    const tags = (["city", "interests"] as const).map((tag): Condition => {
      const values = this.values(tag, 250);
      const conditions = Array.from({ length: 25 }, (_, index) =>
        anyOf(
          tag,
          values.filter((__, position) => position % 25 === index),
        ),
      );
      return { node: combine("or", conditions).node, where: anyOf(tag, values).where };
    });
    return combine("and", tags);
  }

  ranges(): Condition {
    const span = (): [number, number] => {
      const ends = [this.random(), this.random()];
      return [Math.min(...ends), Math.max(...ends)];
    };
    return combine("and", [
      spendBetween(...span()),
      joinedBetween(...span()),
      this.condition("age", 2),
    ]);
  }

  /** A tenth of the users. */
  tenth(): Condition {
    const from = 0.2 + this.random() * 0.6;
    return combine("and", [spendBetween(from, from + 0.2), this.condition("gender", 1)]);
  }

  /** 100 conditions of every kind, with exclusions. */
  complex(): Condition {
    const branch = (): Condition =>
      without(
        combine("and", [
          this.condition("city", 5),
          this.condition("interests", 3),
          spendBetween(this.random() / 2, 0.5 + this.random() / 2),
          joinedBetween(this.random() / 2, 0.5 + this.random() / 2),
        ]),
        this.condition("topics", 3),
      );
    return combine("or", Array.from({ length: 20 }, branch));
  }
}
