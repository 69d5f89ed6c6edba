// Work that only one instance may do at a time is held under a lease, which runs out if its holder dies.
// Leases are measured on the database's clock, so the instances' clocks need not agree.

import { startPolling } from "../runtime/poll";
import type { Database, Transaction } from "./types";

/** The database's clock. Use it for every moment at which one instance may take over or free what another has. */
export async function databaseNow(db: Transaction): Promise<Date> {
  const [row] = await db.$queryRaw<[{ now: Date }]>`SELECT clock_timestamp() AS now`;
  return row.now;
}

export async function databaseTimeIn(db: Transaction, ms: number): Promise<Date> {
  return new Date((await databaseNow(db)).getTime() + ms);
}

export class Lease {
  constructor(
    private readonly lengthMs: number,
    private readonly renewalMs: number,
  ) {}

  /** When it runs out, if it is taken or renewed now. */
  end(db: Transaction): Promise<Date> {
    return databaseTimeIn(db, this.lengthMs);
  }

  /**
   * Renews it until the returned function is called. `renew` writes the new end to the rows that are
   * still the holder's. If there are none, the lease is lost, and the holder's commit will be refused.
   */
  keep(
    db: Database,
    renew: (end: Date) => Promise<{ count: number }>,
    onLost?: () => void,
  ): () => void {
    const poller = startPolling(this.renewalMs, "A lease was not renewed", async () => {
      if ((await renew(await this.end(db))).count === 0) onLost?.();
    });
    return () => void poller.stop();
  }
}
