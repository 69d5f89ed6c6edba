// What the receivers of the two SQL servers share.
import pLimit from "p-limit";
import type { Receiver } from "./receiver";
import { startRelay } from "./relay";

interface SqlServer {
  readonly settings: { type: string; port: number } & Record<string, unknown>;
  /** In the statement by which Corral begins a run's transaction. */
  readonly beginning: string;
  /** On a connection of the test's own. */
  rows(text: string, values?: unknown[]): Promise<Record<string, unknown>[]>;
  listTables(): Promise<string[]>;
  /** Fills the table `refused`, and gives each of Corral's tables a trigger that turns those IDs down. */
  refuse(ids: string[]): Promise<void>;
  stop(): Promise<void>;
}

/** `refused` takes effect as each transaction begins, and `onChange` is awaited before a commit is answered. */
export async function receivingTables(server: SqlServer) {
  const inTurn = pLimit(1);
  const refused = new Set<string>();
  let hasRefused = false;
  const relay = await startRelay(server.settings.port, () => {
    let [hasBegun, isCommitting] = [false, false];
    return {
      async request(bytes) {
        isCommitting = hasBegun && bytes.length < 16 && bytes.includes("COMMIT");
        if (!bytes.includes(server.beginning)) return;
        hasBegun = true;
        hasRefused ||= refused.size > 0;
        if (hasRefused) await inTurn(() => server.refuse([...refused]));
      },
      answer: () => isCommitting && receiver.onChange?.(),
    };
  });

  const receiver = {
    settings: { ...server.settings, port: relay.port },
    rows: server.rows,
    async members(table: string): Promise<string[]> {
      if (!(await server.listTables()).includes(table)) return [];
      return (await server.rows(`SELECT id FROM "${table}"`)).map(({ id }) => id as string);
    },
    refused,
    throttle(_requests: number) {},
    onChange: undefined as Receiver["onChange"],
    process() {},
    relay,
    violations: relay.errors,
    async close() {
      await relay.stop();
      await server.stop();
    },
  };
  return receiver;
}
