import { randomUUID } from "node:crypto";
import { createClient } from "@redis/client";
import { freePort } from "#platform/warehouse/embedded/free-port";
import { requireProgram } from "../../launcher/programs.mjs";
import { startService } from "../service";

export const program = { binary: "redis-server", debian: "redis-server", conda: "redis-server" };

export async function startRedis() {
  const binary = requireProgram(program);
  const [host, port, password] = ["127.0.0.1", await freePort(), randomUUID()];
  const connect = () =>
    createClient({ socket: { host, port, reconnectStrategy: false }, password })
      .on("error", () => {})
      .connect();
  const service = await startService({
    command: () => [
      binary,
      "--bind",
      host,
      "--port",
      String(port),
      "--requirepass",
      password,
      "--save",
      "",
    ],
    probe: async () => (await connect()).destroy(),
  });
  return {
    ...service,
    connect,
    /** For `POST /connections`. */
    connection: {
      name: "cache",
      settings: { type: "redis" as const, host, port, tls: "off" as const },
      password,
    },
  };
}
