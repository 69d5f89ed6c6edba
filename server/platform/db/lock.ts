import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CorralError } from "#shared/errors";

function isAnotherLiveProcess(pid: number): boolean {
  try {
    // In a container, the process that crashed had the very ID that this one has.
    return pid > 0 && pid !== process.pid && process.kill(pid, 0);
  } catch {
    return false;
  }
}

/**
 * PGlite does not lock its directory. The embedded ClickHouse does, so this is needed only beside
 * an external one. Returns a function that unlocks.
 */
export function lockDataDirectory(directory: string): () => void {
  const path = join(directory, "postgres.lock");
  if (existsSync(path) && !isAnotherLiveProcess(Number(readFileSync(path, "utf8")))) {
    rmSync(path, { force: true });
  }
  try {
    writeFileSync(path, String(process.pid), { flag: "wx" });
  } catch (cause) {
    const taken = (cause as NodeJS.ErrnoException).code === "EEXIST";
    throw taken ? new CorralError("engine.locked", { directory }, { cause }) : cause;
  }
  return () => rmSync(path, { force: true });
}
