// What the stand-ins for platforms have in common, so that one test can drive them all.
import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { serve } from "@hono/node-server";
import type { Hono } from "hono";

export interface Receiver {
  /** Of a destination that leads to it. */
  readonly settings: { type: string } & Record<string, unknown>;
  /** Every ID that the remote audience of that name has, as it was sent. */
  members(remoteName: string): Promise<string[]> | string[];
  /** From now on these IDs are turned down when they are added, in the platform's own way. */
  readonly refused: Set<string>;
  /** The next requests, this many, are throttled in the platform's own way, for as short a time as it can say. */
  throttle(requests: number): void;
  /** Awaited before each change of members is answered, once it has been taken. A test can kill the sender there. */
  onChange?: (() => Promise<void> | void) | undefined;
  /** Does the work that the platform leaves for later. */
  process(): void;
  /** What the sender did against the platform's documented rules. */
  readonly violations: string[];
  close(): Promise<void>;
}

export async function serveOnLoopback(app: Pick<Hono, "fetch">) {
  const server = serve({
    fetch: app.fetch,
    hostname: "127.0.0.1",
    port: 0,
    overrideGlobalObjects: false,
  }) as Server;
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
