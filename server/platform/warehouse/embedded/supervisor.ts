import { type ChildProcess, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdir, mkdtemp, readdir, rm } from "node:fs/promises";
import { request } from "node:http";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CorralError } from "#shared/errors";
import { packageRoot } from "../../config/package-root";
import { keepOutOfLogs, log } from "../../runtime/log";
import {
  ENGINE_USER,
  type EngineConfiguration,
  QUERY_USER,
  queryPassword,
  writeConfiguration,
} from "./configuration";
import { freePort } from "./free-port";

export interface Engine {
  /** The HTTP address, with the app's credentials. */
  readonly url: string;
  readonly queryUser: { readonly username: string; readonly password: string };
  /** The process that is serving now. */
  processId(): number | undefined;
  stop(): Promise<void>;
  /** Stops it without letting it finish anything. */
  kill(): Promise<void>;
}

interface Running {
  readonly child: ChildProcess;
  /** Resolves with the end of what the engine printed. */
  readonly ended: Promise<string>;
}

const STOP_TIMEOUT_MS = 5000;
const LONGEST_RESTART_DELAY_MS = 30_000;
const SETTINGS_PREFIX = "settings-";
/**
 * In ordinary pages, the engine spends up to a third of its time waiting for the kernel to hand them out. It also keeps
 * freed ones for half a minute, since the next step of a load needs them again.
 */
const ALLOCATOR_OPTIONS = "thp:always,prof:false,dirty_decay_ms:30000";

function spawnEngine(commandLine: string[]): Running {
  // Its own process group keeps Ctrl-C from reaching it before the app has finished with it.
  const child = spawn(process.execPath, [join(packageRoot, "dist/engine.js"), ...commandLine], {
    stdio: ["pipe", "ignore", "pipe"],
    detached: true,
    env: { JE_MALLOC_CONF: ALLOCATOR_OPTIONS, ...process.env },
  });
  let printed = "";
  child.stderr?.setEncoding("utf8").on("data", (text: string) => {
    printed = (printed + text).slice(-4000);
  });
  const ended = new Promise<string>((resolve) => {
    child.once("close", (code, signal) =>
      resolve(printed.trim() || `it ended with ${signal ?? code}`),
    );
    child.once("error", (error) => resolve(error.message));
  });
  return { child, ended };
}

/** Asks on a connection of its own, because the engine waits for kept-alive connections before it shuts down. */
function ask({ httpPort, password }: EngineConfiguration, query: string): Promise<boolean> {
  return new Promise((resolve) => {
    const auth = `${ENGINE_USER}:${password}`;
    const signal = AbortSignal.timeout(STOP_TIMEOUT_MS);
    request({ host: "127.0.0.1", port: httpPort, method: "POST", agent: false, auth, signal })
      .on("response", (response) => resolve(response.resume().statusCode === 200))
      .on("error", () => resolve(false))
      .end(query);
  });
}

async function untilServing(running: Running, configuration: EngineConfiguration): Promise<void> {
  while (!(await ask(configuration, "SELECT 1"))) {
    const printed = await Promise.race([running.ended, sleep(25)]);
    if (printed?.includes("Cannot lock file")) {
      throw new CorralError("engine.locked", { directory: dirname(configuration.directory) });
    }
    if (printed !== undefined) {
      throw new CorralError("engine.startFailed", {
        reason: printed.split("\n")[0] ?? "",
      });
    }
  }
}

/** Removes the settings of earlier starts that crashed. Only the holder of the directory's lock may do this. */
async function removeOtherSettings(settingsDirectory: string): Promise<void> {
  const parent = dirname(settingsDirectory);
  for (const name of await readdir(parent)) {
    if (name.startsWith(SETTINGS_PREFIX) && name !== basename(settingsDirectory)) {
      await rm(join(parent, name), { recursive: true, force: true });
    }
  }
}

/** Starts the embedded ClickHouse, and starts it again at the same address whenever it dies. */
export async function startEngine(
  options: Partial<EngineConfiguration> & { directory: string },
): Promise<Engine> {
  const configuration: EngineConfiguration = {
    ...options,
    password: options.password ?? randomBytes(24).toString("hex"),
    httpPort: options.httpPort ?? (await freePort()),
  };
  keepOutOfLogs(configuration.password);
  // A folder per start, so that a second start on a locked directory cannot change the first's password.
  await mkdir(options.directory, { recursive: true, mode: 0o700 });
  const settingsDirectory = await mkdtemp(join(options.directory, SETTINGS_PREFIX));
  const commandLine = await writeConfiguration(configuration, settingsDirectory);

  let running = spawnEngine(commandLine);
  try {
    await untilServing(running, configuration);
  } catch (error) {
    await rm(settingsDirectory, { recursive: true, force: true });
    throw error;
  }
  await removeOtherSettings(settingsDirectory);

  const stopping = new AbortController();
  const supervise = async (): Promise<void> => {
    let delay = 0;
    while (!stopping.signal.aborted) {
      const startedAt = Date.now();
      const printed = await running.ended;
      if (stopping.signal.aborted) return;
      log.error({ printed }, "The embedded ClickHouse stopped; starting it again");
      const ranForLong = Date.now() - startedAt > LONGEST_RESTART_DELAY_MS;
      delay = ranForLong ? 0 : Math.min(delay * 2 + 100, LONGEST_RESTART_DELAY_MS);
      await sleep(delay, undefined, { signal: stopping.signal }).catch(() => undefined);
      if (!stopping.signal.aborted) running = spawnEngine(commandLine);
    }
  };
  const supervising = supervise();
  const kill = async (): Promise<void> => {
    stopping.abort();
    running.child.kill("SIGKILL");
    await Promise.all([running.ended, supervising]);
    await rm(settingsDirectory, { recursive: true, force: true });
  };

  return {
    url: `http://${ENGINE_USER}:${configuration.password}@127.0.0.1:${configuration.httpPort}`,
    queryUser: { username: QUERY_USER, password: queryPassword(configuration.password) },
    processId: () => running.child.pid,
    async stop() {
      stopping.abort();
      // Ending the statement that keeps it waiting lets the engine shut down in order.
      if (await ask(configuration, "KILL QUERY WHERE user = ''")) {
        await Promise.race([running.ended, sleep(STOP_TIMEOUT_MS, undefined, { ref: false })]);
      }
      await kill();
    },
    kill,
  };
}
