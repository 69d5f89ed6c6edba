import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { platformOf } from "../registry";
import { Unavailable } from "./failures";
import { SILENCE_MS } from "./patience";

/** Starts the connection test against a server that never says a word. */
async function checkSilentServer(type: string, signal: AbortSignal) {
  const server = createServer((socket) => socket.on("error", () => {}).resume());
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const { port } = server.address() as AddressInfo;
  const settings = {
    host: "127.0.0.1",
    port,
    endpoint: `http://127.0.0.1:${port}`,
    region: "us-east-1",
    bucket: "shop",
    database: "shop",
    prefix: "",
    folder: "",
    user: "corral",
    password: "secret",
    tls: "off",
    hostKey: `SHA256:${"A".repeat(43)}`,
  };
  const failing = platformOf(type)
    .check({ settings, signal, tokens: {}, keepTokens: async () => {} })
    .catch((error: unknown) => error);
  const [socket] = await once(server, "connection");
  return { failing, closed: new Promise((resolve) => socket.on("close", resolve)) };
}

test.each(["s3", "sftp", "postgres", "mysql"])("the signal ends %s's connection", async (type) => {
  const stopping = new AbortController();
  const { failing, closed } = await checkSilentServer(type, stopping.signal);
  stopping.abort(new Error("Cancelled"));
  expect(await failing).toBe(stopping.signal.reason);
  await closed;
});

test("an SFTP server that hangs is given up", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const { failing, closed } = await checkSilentServer("sftp", new AbortController().signal);
  await vi.advanceTimersByTimeAsync(SILENCE_MS);
  expect(await failing).toBeInstanceOf(Unavailable);
  await closed;
});
