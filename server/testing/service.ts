import { execFileSync, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { chown, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export interface Service {
  /** Ends it and removes its data. */
  stop(): Promise<void>;
}

interface Recipe {
  /** For a program that refuses to run as root. */
  unprivileged?: boolean;
  /** Prepares the service's own temporary directory, and returns its command line. */
  command(directory: string, options: SpawnOptions): Promise<string[]> | string[];
  /** Is tried until it no longer throws. */
  probe(): Promise<unknown>;
  stopSignal?: NodeJS.Signals;
}

const START_TIMEOUT_MS = 90_000;

function nobody() {
  const idOf = (flag: string) => Number(execFileSync("id", [flag, "nobody"]));
  return { uid: idOf("-u"), gid: idOf("-g") };
}

/** Runs a server for a test, and waits until it answers. */
export async function startService(recipe: Recipe): Promise<Service> {
  const directory = await mkdtemp(join(tmpdir(), "corral-service-"));
  const owner = recipe.unprivileged && process.getuid?.() === 0 ? nobody() : undefined;
  if (owner) await chown(directory, owner.uid, owner.gid);
  const options = { ...owner, cwd: directory };

  const [binary = "", ...args] = await recipe.command(directory, options);
  const child = spawn(binary, args, { ...options, stdio: ["ignore", "ignore", "pipe"] });
  let printed = "";
  child.stderr.setEncoding("utf8").on("data", (text) => {
    printed = (printed + text).slice(-4000);
  });
  const ended = once(child, "close");
  const kill = () => child.kill(recipe.stopSignal ?? "SIGKILL");
  process.once("exit", kill);
  async function stop() {
    kill();
    process.off("exit", kill);
    await ended;
    await rm(directory, { recursive: true, force: true });
  }

  const deadline = Date.now() + START_TIMEOUT_MS;
  for (;;) {
    try {
      await recipe.probe();
      return { stop };
    } catch (cause) {
      if (child.exitCode !== null || Date.now() > deadline) {
        await stop();
        throw new Error(`${binary} did not start:\n${printed}`, { cause });
      }
      await sleep(100);
    }
  }
}
