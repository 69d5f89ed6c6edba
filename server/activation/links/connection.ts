import type { Socket } from "node:net";
import type { HttpBindings } from "@hono/node-server";

const LINGER_MS = 75_000;

const watchers = new WeakMap<Socket, (hadError: boolean) => void>();

/**
 * Aborts if the response is seen not to have arrived. The system's buffers take megabytes at once, so
 * the only sign may come long after the last write: a client that hangs up on unread bytes resets the connection.
 */
export function watchDelivery({ incoming: { socket }, outgoing }: HttpBindings): AbortSignal {
  if (socket.destroyed) return AbortSignal.abort();
  const lost = new AbortController();
  const { bytesRead } = socket;
  const onClose = (hadError: boolean): void => {
    // A client that has sent another request had read this answer.
    if (hadError && socket.bytesRead === bytesRead) lost.abort();
  };
  const earlier = watchers.get(socket);
  if (earlier) socket.off("close", earlier);
  watchers.set(socket, onClose);
  socket.once("close", onClose);
  outgoing.once("close", () => {
    if (!outgoing.writableFinished) lost.abort();
  });
  // After `Connection: close` Node would let go of the socket at once, and never hear of a reset.
  socket.destroySoon = (): void => {
    socket.end().setTimeout(LINGER_MS, () => socket.destroy());
  };
  return lost.signal;
}
