import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chownSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { machine } from "node:os";
import { dirname, join } from "node:path";
import { freePort } from "#platform/warehouse/embedded/free-port";
import { requireProgram } from "../../launcher/programs.mjs";
import { startService } from "../service";

/** Not Debian's, whose installation adds an account and a service to the machine. */
const sshd = { binary: "sshd", conda: "openssh", version: "10" };
/** Gives a program a list of accounts of its own, in place of the machine's. */
const nssWrapper = {
  binary: "libnss_wrapper.so",
  debian: "libnss-wrapper",
  folders: () => [`/usr/lib/${machine()}-linux-gnu`, "/usr/lib64", "/usr/lib"],
};
export const program = [sshd, nssWrapper];

export const HOST_KEY_TYPES = ["ed25519", "ecdsa", "rsa"] as const;

/** Another program of the same OpenSSH, such as `bin/ssh-keyscan`. */
export function opensshProgram(path: string): string {
  return join(dirname(requireProgram(sshd)), "..", path);
}

/** It runs without privileges, and knows one account, which is its own. `sftpOptions` are those of sftp-server(8). */
export async function startOpenssh({ sftpOptions = "" } = {}) {
  const [port, user, password, passphrase] = [
    await freePort(),
    "corral",
    randomUUID(),
    randomUUID(),
  ];
  let root = "";
  const service = await startService({
    unprivileged: true,
    command(directory, options) {
      root = directory;
      const makeKey = (...args: string[]) =>
        execFileSync(opensshProgram("bin/ssh-keygen"), ["-q", ...args], options);
      for (const type of HOST_KEY_TYPES)
        makeKey("-t", type, "-f", type, "-N", "", ...(type === "rsa" ? ["-b", "2048"] : []));
      makeKey("-t", "ed25519", "-f", "client", "-N", passphrase, "-a", "1");
      mkdirSync(join(root, "home"));
      const { uid = process.getuid(), gid = process.getgid() } = options;
      chownSync(join(root, "home"), uid, gid);
      const hash = execFileSync(opensshProgram("bin/openssl"), ["passwd", "-6", password]);
      const account = [user, String(hash).trim(), uid, gid, "", `${root}/home`, "/bin/sh"];
      writeFileSync(join(root, "passwd"), `${account.join(":")}\n`);
      writeFileSync(join(root, "group"), `${user}:x:${gid}:\n`);
      const settings = [
        `ListenAddress 127.0.0.1:${port}`,
        ...HOST_KEY_TYPES.map((type) => `HostKey ${root}/${type}`),
        `AuthorizedKeysFile ${root}/client.pub`,
        "PidFile none",
        "StrictModes no",
        "PerSourcePenalties no",
        "DisableForwarding yes",
        "Subsystem sftp internal-sftp",
        `ForceCommand internal-sftp ${sftpOptions}`,
      ];
      writeFileSync(join(root, "sshd_config"), `${settings.join("\n")}\n`);
      const accounts = [
        `LD_PRELOAD=${requireProgram(nssWrapper)}`,
        `NSS_WRAPPER_PASSWD=${root}/passwd`,
        `NSS_WRAPPER_GROUP=${root}/group`,
      ];
      return [
        "env",
        ...accounts,
        requireProgram(sshd),
        "-D",
        "-e",
        "-f",
        join(root, "sshd_config"),
      ];
    },
    async probe() {
      const socket = connect(port, "127.0.0.1");
      await once(socket, "data").finally(() => socket.destroy());
    },
  });
  return {
    ...service,
    port,
    user,
    password,
    passphrase,
    privateKey: readFileSync(join(root, "client"), "utf8"),
    /** Where a relative path starts. */
    home: join(root, "home"),
    publicKeyFile: (type: (typeof HOST_KEY_TYPES)[number]) => join(root, `${type}.pub`),
  };
}
