// How many users and values a tag has after a small write, from what the write changes.
import { partition, sumBy } from "es-toolkit";
import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import { addressOf } from "#kernel/catalog/layout";
import type { Stores } from "#kernel/stores";
import { type Extent, planTotals } from "../totals";
import type { Column, HeldValue, Tally } from "./columns";
import { type Ledger, readLedgers } from "./known-values";

export interface TagChange {
  /** Unset if the tag is new or is replaced. */
  readonly before: CatalogTag | undefined;
  /** How many more users have a value. */
  readonly holders: number;
  readonly changes: Tally;
}

/** A value whose total before the write is being added up. */
interface Account {
  readonly value: HeldValue;
  readonly change: number;
  total: number;
}

interface Audit {
  accounts: Account[];
  /** The ledgers of the large layers: the one with the full totals, and those that change them. */
  readonly base: Ledger[];
  readonly above: Ledger[];
}

function openAudit({ before, changes }: TagChange, columns: ReadonlyMap<number, Column>): Audit {
  const { base, table, changes: above } = planTotals(before?.layers ?? []);
  const [small, large] = partition([...(base ? [base] : []), ...above], (layer) => !!layer.small);
  const tallies = small.map((layer) => columns.get(addressOf(layer))?.changes);
  return {
    accounts: [...changes].flatMap(([identity, { value, users: change }]) =>
      change === 0
        ? []
        : { value, change, total: sumBy(tallies, (tally) => tally?.get(identity)?.users ?? 0) },
    ),
    base: large.flatMap((layer) => (layer === base ? { layer, table } : [])),
    above: large.flatMap((layer): Ledger[] =>
      layer === base ? [] : [{ layer, table: "value_totals" }],
    ),
  };
}

/** A tag gains a value whose total leaves 0, and loses one whose total reaches it. */
export async function measureChanges(
  stores: Stores,
  catalog: Catalog,
  columns: ReadonlyMap<number, Column>,
  tags: readonly TagChange[],
): Promise<Extent[]> {
  const audits = tags.map((tag) => openAudit(tag, columns));
  for (const step of ["base", "above"] as const) {
    for (const audit of audits) {
      // A layer takes a value from its own users at most. One that has users whatever they say needs no look-up.
      const mostTaken = sumBy(audit.above, ({ layer }) => layer.touched);
      audit.accounts = audit.accounts.filter(
        ({ total, change }) => Math.min(total, total + change) <= mostTaken,
      );
    }
    const wanted = audits.flatMap((audit) =>
      audit[step].map((ledger) => ({
        ...ledger,
        values: audit.accounts.map(({ value }) => value),
      })),
    );
    const usersIn = await readLedgers(stores, catalog, wanted);
    for (const audit of audits) {
      for (const account of audit.accounts)
        account.total += sumBy(audit[step], (ledger) => usersIn(ledger, account.value));
    }
  }
  return tags.map(({ before, holders }, index) => {
    const gained = sumBy(
      audits[index]?.accounts ?? [],
      ({ total, change }) => Number(total + change > 0) - Number(total > 0),
    );
    return {
      users: (before?.users ?? 0) + holders,
      valueCount: (before?.valueCount ?? 0) + gained,
    };
  });
}
