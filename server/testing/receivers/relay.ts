// Stands between Corral and a real server, so that a test can act at a chosen point of their talk.
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

type Hook = (bytes: Buffer) => Promise<unknown> | unknown;

/** Each hook is awaited before its bytes are passed on. */
export interface Watcher {
  request?: Hook;
  answer?: Hook;
}

/** `watch` is called for each connection. */
export async function startRelay(port: number, watch: () => Watcher) {
  const sockets = new Set<Socket>();
  const errors: string[] = [];

  async function pass(from: Socket, to: Socket, hook: Hook) {
    try {
      for await (const bytes of from) {
        await Promise.resolve(hook(bytes)).catch((error) => errors.push(String(error)));
        to.write(bytes);
      }
      to.end();
    } catch {
      to.destroy();
    }
  }
  const server = createServer((client) => {
    const upstream = connect(port, "127.0.0.1");
    for (const socket of [client, upstream]) {
      sockets.add(socket.setNoDelay());
      socket.on("error", () => {}).on("close", () => sockets.delete(socket));
    }
    const watcher = watch();
    void pass(client, upstream, async (bytes) => {
      await relay.onRequest?.(bytes);
      await watcher.request?.(bytes);
    });
    void pass(upstream, client, async (bytes) => watcher.answer?.(bytes));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const relay = {
    port: (server.address() as AddressInfo).port,
    onRequest: undefined as Hook | undefined,
    /** What the hooks have thrown. */
    errors,
    hangUp() {
      for (const socket of sockets) socket.destroy();
    },
    async stop() {
      relay.hangUp();
      await once(server.close(), "close");
    },
  };
  return relay;
}
