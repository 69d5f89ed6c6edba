import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { startOpenssh } from "../services/openssh";
import { receivingFiles } from "./files";
import { startRelay } from "./relay";

const FOLDER = "drop/audiences";
const isTemporary = (name: string) => name.endsWith(".part");

/** A real OpenSSH, whose folder Corral has to make. */
export async function startSftpReceiver(options?: Parameters<typeof startOpenssh>[0]) {
  const service = await startOpenssh(options);
  const { user, privateKey, passphrase } = service;
  const folder = join(service.home, FOLDER);
  const statOf = (name: string) => statSync(join(folder, name), { throwIfNoEntry: false });
  const list = () =>
    (existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [])
      .filter((name) => statOf(name)?.isFile())
      .sort();
  const listWhole = () => list().filter((name) => !isTemporary(name));

  // The talk is encrypted, so a change is known by the files.
  const readState = () =>
    listWhole()
      .map((name) => `${name} ${statOf(name)?.mtimeMs}`)
      .join();
  const relay = await startRelay(service.port, () => {
    let seen = readState();
    return {
      async answer() {
        const state = receiver.onChange ? readState() : seen;
        if (state === seen) return;
        seen = state;
        await receiver.onChange();
      },
    };
  });

  const receiver = {
    ...receivingFiles({
      names: async () => listWhole(),
      read: (name) => readFile(join(folder, name), "utf8"),
    }),
    settings: {
      type: "sftp",
      host: "127.0.0.1",
      port: relay.port,
      hostKey: readFileSync(service.publicKeyFile("ed25519"), "utf8"),
      user,
      privateKey,
      passphrase,
      folder: FOLDER,
    },
    /** Files that were begun, and neither renamed nor removed. */
    unfinished: async () => list().filter(isTemporary),
    service,
    relay,
    violations: relay.errors,
    async close() {
      await relay.stop();
      await service.stop();
    },
  };
  return receiver;
}
