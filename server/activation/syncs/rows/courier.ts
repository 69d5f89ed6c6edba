// Gets one batch to the platform, so that a bad row costs no other.

import { randomUUID } from "node:crypto";
import { CorralError } from "#shared/errors";
import type { Action, Rejection, RemoteKeys, Row, RowSender } from "../../platforms/kit/define";
import { BadRows, PlatformFailure, Unavailable } from "../../platforms/kit/failures";
import type { Pace } from "../state/pace";
import type { OpenSync } from "../state/record";
import type { PlannedRejection } from "./progress";
import { redactorOf } from "./redact";

/** A platform that turns down this many rows one by one, and takes none between them, is itself at fault. */
const LONGEST_STREAK = 100;

export interface PlannedRow extends Row {
  readonly position: number;
  readonly wasRejected: boolean;
}

/** What is known so far of one batch. */
export interface Delivered {
  /** The last position up to which every row has its answer. */
  end: number;
  readonly rejections: PlannedRejection[];
  readonly receipts: string[];
  /** Whether later rows may have arrived too. */
  isInDoubt: boolean;
}

export class Courier {
  /** Whether some try has had no answer, so that the platform may have a request that Corral has no receipt for. */
  hasLostReceipt = false;
  private streak: PlannedRejection[] = [];

  constructor(
    private readonly destination: OpenSync,
    private readonly sender: RowSender,
    private readonly pace: Pace,
    private readonly keys: RemoteKeys,
  ) {}

  /** Fills in `delivered` as it goes, so that a failure loses nothing of what was answered. */
  async deliver(action: Action, rows: readonly PlannedRow[], delivered: Delivered): Promise<void> {
    try {
      await this.send(action, rows, delivered);
    } catch (error) {
      if (error instanceof PlatformFailure) error.message = redactorOf(rows)(error.message);
      throw error;
    }
  }

  private async send(
    action: Action,
    rows: readonly PlannedRow[],
    delivered: Delivered,
  ): Promise<void> {
    const end = rows.at(-1)?.position;
    if (end === undefined) return;
    const batch = { id: randomUUID(), action, rows, keys: this.keys };
    try {
      const { rejected = [], receipt } = await this.pace.call(
        () => this.sender.send(batch),
        () => {
          delivered.isInDoubt = true;
          this.hasLostReceipt = true;
          // A transaction does not outlive its connection.
          return !this.sender.commit;
        },
      );
      this.reject(rows, rejected, delivered);
      if (receipt !== undefined) delivered.receipts.push(receipt);
      this.streak = [];
    } catch (error) {
      if (!(error instanceof BadRows)) throw error;
      // Some platforms take the good rows of a batch that they complain of.
      delivered.isInDoubt = true;
      await this.sendWithoutBad(action, rows, error, delivered);
    }
    delivered.end = end;
  }

  private async sendWithoutBad(
    action: Action,
    rows: readonly PlannedRow[],
    { message: reason, named }: BadRows,
    delivered: Delivered,
  ): Promise<void> {
    const bad = new Set(named.map(({ index }) => rows[index]));
    const others = rows.filter((row) => !bad.has(row));
    if (others.length < rows.length) {
      this.reject(rows, named, delivered);
      return this.send(action, others, delivered);
    }
    if (rows.length > 1) {
      const half = Math.ceil(rows.length / 2);
      await this.send(action, rows.slice(0, half), delivered);
      return this.send(action, rows.slice(half), delivered);
    }
    const [rejection] = this.reject(rows, [{ index: 0, reason }], delivered);
    if (!rejection || rows[0]?.wasRejected) return;
    if (this.streak.push(rejection) < LONGEST_STREAK) return;
    for (const own of this.streak) own.mayPass = true;
    delivered.end = rejection.position;
    const { name } = this.destination.row;
    throw new CorralError("sync.refusesAll", {
      name,
      count: LONGEST_STREAK,
      reason: rejection.reason,
    });
  }

  private reject(
    rows: readonly PlannedRow[],
    rejected: readonly Rejection[],
    delivered: Delivered,
  ): PlannedRejection[] {
    const redact = redactorOf(rows);
    const byIndex = new Map(rejected.map((rejection) => [rejection.index, rejection]));
    const made = [...byIndex.values()].map(({ index, reason, mayPass = false }) => {
      const row = rows[index];
      if (!row)
        throw new Unavailable(`An unexpected reply: it names row ${index} of ${rows.length}`);
      const shown = this.destination.clean(redact(reason, row)) || "Rejected";
      return { position: row.position, reason: shown, mayPass };
    });
    for (const rejection of made) delivered.rejections.push(rejection);
    return made;
  }
}
