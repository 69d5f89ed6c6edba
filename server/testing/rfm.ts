// RFM by the manual's words, for checking the real thing.
import { countBy } from "es-toolkit";

export interface Buyer {
  /** Of the last order. Later is higher. */
  day: number;
  orders: number;
  spend: number;
}

/** A row for each frequency from 1, and in it a letter for each recency from 1. */
const MAP = ["HHSpN", "HHSPP", "RRAPP", "RRLLC", "XXLLC"];
const TIERS = {
  H: "Hibernating",
  S: "About to sleep",
  p: "Promising",
  N: "New",
  P: "Potential loyalists",
  R: "At risk",
  A: "Need attention",
  L: "Loyal",
  C: "Champions",
  X: "Cannot lose",
};

/** The users of each cell, as `recency frequency tier`, and of each tier. Those with none are left out. */
export function expectedRfm(buyers: Buyer[], leastMonetary = 1) {
  const score = (buyer: Buyer, part: keyof Buyer) =>
    1 +
    Math.floor((5 * buyers.filter((other) => other[part] < buyer[part]).length) / buyers.length);
  const placed = buyers
    .filter((buyer) => score(buyer, "spend") >= leastMonetary)
    .map((buyer) => [score(buyer, "day"), score(buyer, "orders")])
    .map(([recency, frequency]) => ({
      recency,
      frequency,
      tier: TIERS[MAP[frequency - 1][recency - 1]],
    }));
  return {
    cells: countBy(placed, ({ recency, frequency, tier }) => `${recency} ${frequency} ${tier}`),
    tiers: countBy(placed, ({ tier }) => tier),
  };
}

/** A grid in the same form. */
export function foundRfm({ cells, tiers }) {
  const filled = (groups, nameOf) =>
    Object.fromEntries(
      groups.filter(({ count }) => count > 0).map((group) => [nameOf(group), group.count]),
    );
  return {
    cells: filled(cells, ({ recency, frequency, tier }) => `${recency} ${frequency} ${tier}`),
    tiers: filled(tiers, ({ value }) => value),
  };
}
