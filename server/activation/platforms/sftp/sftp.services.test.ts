import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { Readable } from "node:stream";
import ssh2 from "ssh2";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startSftpReceiver } from "#testing/receivers/sftp";
import { HOST_KEY_TYPES, opensshProgram } from "#testing/services/openssh";
import { Denied } from "../kit/failures";
import { openFolder } from "./folder";
import { sftp } from "./platform";
import { fields } from "./settings";

let receiver: Awaited<ReturnType<typeof startSftpReceiver>>;
beforeAll(async () => {
  receiver = await startSftpReceiver({ sftpOptions: "-P posix-rename" });
});
afterAll(() => receiver.close());

const run = (program: string, ...args: string[]) =>
  execFileSync(opensshProgram(`bin/${program}`), args, { encoding: "utf8", stdio: "pipe" });
const listingOf = (type: (typeof HOST_KEY_TYPES)[number]) =>
  run("ssh-keygen", "-lf", receiver.service.publicKeyFile(type));
const fingerprintOf = (type: (typeof HOST_KEY_TYPES)[number]) => listingOf(type).split(" ")[1];

function accessWith(settings: object) {
  const tokens = {};
  return {
    settings: { password: undefined, ...receiver.settings, ...settings },
    signal: new AbortController().signal,
    tokens,
    keepTokens: async (kept: object) => void Object.assign(tokens, kept),
  };
}

/** Runs the connection test, and gives the number of connections that it took. */
async function countConnections(access: ReturnType<typeof accessWith>): Promise<number> {
  let count = 0;
  receiver.relay.onRequest = (bytes) => (count += Number(bytes.includes("SSH-2.0-")));
  await sftp.check(access);
  return count;
}

test("a key of any type can be pinned, in each form that OpenSSH prints", async () => {
  const scan = (...options: string[]) =>
    run("ssh-keyscan", ...options, "-p", String(receiver.service.port), "127.0.0.1");
  for (const hostKey of [
    listingOf("ecdsa"),
    listingOf("rsa"),
    readFileSync(receiver.service.publicKeyFile("rsa"), "utf8"),
    scan("-H", "-t", "ecdsa"),
    scan().replaceAll("\n", "\r\n"),
  ]) {
    const access = accessWith({ hostKey: fields.hostKey.schema.parse(hostKey) });
    expect(await countConnections(access), hostKey).toBe(1);
  }
  const access = accessWith({ hostKey: fingerprintOf("rsa") });
  expect([await countConnections(access), await countConnections(access)]).toEqual([3, 1]);
});

test("what pins no key is refused", () => {
  const { hostKey, privateKey } = receiver.settings;
  for (const text of [
    "",
    "# a comment",
    "MD5:aa:bb",
    "SHA256:short",
    `@revoked * ${hostKey}`,
    privateKey,
  ])
    expect(fields.hostKey.schema.safeParse(text).success, text).toBe(false);
});

test("another host key is refused, with the fingerprints that the server showed", async () => {
  const error = await sftp
    .check(accessWith({ hostKey: `SHA256:${"A".repeat(43)}` }))
    .catch((own) => own);
  expect(error.code).toBe("sftp.otherHostKey");
  for (const type of HOST_KEY_TYPES) expect(error.message).toContain(fingerprintOf(type));
});

test("a wrong passphrase and a folder that cannot be written to are denied", async () => {
  await expect(sftp.check(accessWith({ passphrase: "wrong" }))).rejects.toBeInstanceOf(Denied);
  const readOnly = await startSftpReceiver({ sftpOptions: "-R" });
  onTestFinished(() => readOnly.close());
  const error = await sftp.check(accessWith(readOnly.settings)).catch((own) => own);
  expect([error instanceof Denied, error.message]).toEqual([
    true,
    "Making drop: Permission denied",
  ]);
});

test("a file is replaced on a server without posix-rename", async () => {
  const folder = await openFolder(accessWith({}), "sync");
  for (const text of ["old", "new"]) await folder.put("a.txt", Readable.from([Buffer.from(text)]));
  await folder.close();
  expect([await receiver.read("a.txt"), await receiver.unfinished()]).toEqual(["new", []]);
});

test("a password lets Corral in", async () => {
  const { password } = receiver.service;
  await expect(
    sftp.check(accessWith({ password, privateKey: undefined })),
  ).resolves.toBeUndefined();
});

// OpenSSH prompts only through the machine's PAM, so another SSH server stands in.
test("a server that prompts for the password gets it, but only if its key is pinned", async () => {
  const key = ssh2.utils.generateKeyPairSync("ecdsa", { bits: 256 });
  const heard: string[] = [];
  const server = new ssh2.Server({ hostKeys: [key.private] }, (client) => {
    client.on("error", () => {});
    client.on("authentication", (context) => {
      heard.push(context.method);
      if (context.method !== "keyboard-interactive")
        return context.reject(["keyboard-interactive"]);
      context.prompt([{ prompt: "Password:", echo: false }], (answers) => {
        heard.push(...answers);
        context.reject();
      });
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const settings = { port: (server.address() as AddressInfo).port, password: "letmein" };

  await expect(sftp.check(accessWith(settings))).rejects.toMatchObject({
    code: "sftp.otherHostKey",
  });
  expect(heard).toEqual([]);
  await expect(sftp.check(accessWith({ ...settings, hostKey: key.public }))).rejects.toBeInstanceOf(
    Denied,
  );
  expect(heard).toContain("letmein");
});
