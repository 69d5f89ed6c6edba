import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer, type Server } from "node:net";

/** Below those that the system hands to outgoing connections, one of which could take a port before it is used. */
const PORTS = { from: 12_000, to: 32_000 };

async function holdPort(): Promise<{ port: number; server: Server }> {
  const port = randomInt(PORTS.from, PORTS.to);
  const server = createServer().listen(port, "127.0.0.1");
  try {
    await once(server, "listening");
    return { port, server };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EADDRINUSE") return holdPort();
    throw error;
  }
}

/** All are held until the last is found, so no two are the same. */
export async function freePorts(count: number): Promise<number[]> {
  const held = await Promise.all(Array.from({ length: count }, holdPort));
  await Promise.all(held.map(({ server }) => once(server.close(), "close")));
  return held.map(({ port }) => port);
}

export async function freePort(): Promise<number> {
  const [port] = await freePorts(1);
  return port as number;
}
