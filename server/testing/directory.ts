import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";

/** Call it at the top of a test file. The function it gives makes directories that go when the file ends. */
export function useDirectories(): () => string {
  const root = mkdtempSync(join(tmpdir(), "corral-test-"));
  afterAll(() => rmSync(root, { recursive: true, force: true }));
  return () => mkdtempSync(join(root, "directory-"));
}
