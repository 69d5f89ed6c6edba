// Signs in, but only to a server that has shown a pinned host key.

import { Socket } from "node:net";
import type { SFTPWrapper } from "ssh2";
import { CorralError } from "#shared/errors";
import type { Access } from "../kit/define";
import { Denied, PlatformFailure, Stopped, Unavailable } from "../kit/failures";
import { reasonOf, within } from "../kit/patience";
import {
  ALGORITHMS,
  describeKey,
  type HostKey,
  KEY_TYPES,
  type KeyType,
  readHostKeys,
} from "./host-keys";
import type { Settings } from "./settings";

const SIGN_IN_MS = 20_000;

export interface Session {
  readonly sftp: SFTPWrapper;
  close(): void;
}

function failureOf(error: Error & { level?: string }): PlatformFailure {
  if (error instanceof PlatformFailure) return error;
  if (error.level === "client-authentication") return new Denied(error.message);
  return error.level === "handshake"
    ? new Stopped(error.message)
    : new Unavailable(reasonOf(error));
}

/** The server shows the first of `types` that it has. No credential is sent unless `accepts` that key. */
async function signIn(
  { settings, signal }: Access<Settings>,
  types: readonly KeyType[],
  accepts: (key: HostKey) => boolean,
): Promise<Session> {
  // Imported late, so that a server without SFTP does not pay for loading it.
  const { Client } = (await import("ssh2")).default;
  signal.throwIfAborted();
  const { host, port, user, password, privateKey, passphrase } = settings;
  const client = new Client();
  // The client cannot destroy a socket of its own once it has begun to end it.
  const socket = new Socket().on("error", () => {}).setNoDelay();
  function close(): void {
    client.end();
    socket.destroy();
  }

  const opening = new Promise<SFTPWrapper>((resolve, reject) => {
    client
      .on("error", reject)
      .on("close", () => reject(new Unavailable("The server closed the connection")))
      .on("change password", () => reject(new Denied("The password has expired")))
      // Many servers ask for the password in this way alone.
      .on("keyboard-interactive", (_name, _instructions, _language, prompts, answer) =>
        answer(prompts.map(({ echo }) => (echo ? "" : (password ?? "")))),
      )
      .on("ready", () =>
        client.sftp((error, sftp) => (error ? reject(error) : resolve(sftp.on("error", close)))),
      );
    try {
      client.connect({
        sock: socket.connect(port, host),
        username: user,
        password,
        privateKey,
        passphrase,
        tryKeyboard: password !== undefined,
        readyTimeout: 0,
        algorithms: { serverHostKey: types.flatMap((type) => ALGORITHMS[type]) },
        hostVerifier: (key: Buffer) => accepts(describeKey(key)),
      });
    } catch (error) {
      // This is how it reports a private key that it cannot read.
      reject(new Denied(reasonOf(error)));
    }
  });
  try {
    return { sftp: await within(SIGN_IN_MS, opening, signal), close };
  } catch (error) {
    socket.destroy();
    signal.throwIfAborted();
    throw failureOf(error as Error);
  }
}

/** A server shows one key on each connection, so for a fingerprint alone the types are tried in turn. */
export async function connect(access: Access<Settings>): Promise<Session> {
  const { host, hostKey } = access.settings;
  const pins = readHostKeys(hostKey);
  const mayBePinned = (type: KeyType): boolean => pins.some((pin) => (pin.type ?? type) === type);
  // Servers ban a client that often leaves without signing in, so the type that matched is kept.
  const rank = (type: KeyType): number =>
    type === access.tokens.hostKeyType ? 0 : mayBePinned(type) ? 1 : 2;
  let types = KEY_TYPES.toSorted((first, second) => rank(first) - rank(second));
  const refused: HostKey[] = [];

  do {
    let shown: HostKey | undefined;
    const isPinned = (): boolean =>
      pins.some(({ fingerprint }) => fingerprint === shown?.fingerprint);
    try {
      const session = await signIn(access, types, (key) => {
        shown = key;
        return isPinned();
      });
      if (refused.length > 0 && shown?.type)
        await access.keepTokens({ hostKeyType: shown.type }).catch(() => {});
      return session;
    } catch (error) {
      access.signal.throwIfAborted();
      const hasNoOtherKey = !shown && refused.length > 0 && error instanceof Stopped;
      if (hasNoOtherKey) break;
      if (!shown || isPinned()) throw error;
      refused.push(shown);
      // The server has none of the types that were offered before the one that it showed.
      types = shown.type ? types.slice(types.indexOf(shown.type) + 1) : [];
    }
  } while (types.some(mayBePinned));

  const shown = refused.map(({ fingerprint, type }) => `${fingerprint} (${type})`).join(", ");
  throw new CorralError("sftp.otherHostKey", { host, shown });
}
