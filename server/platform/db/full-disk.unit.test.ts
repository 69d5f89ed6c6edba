import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useDirectories } from "#testing/directory";
import { copyEmptyDatabase } from "#testing/empty-database";
import { SHORT_LIVED } from "#testing/node-flags";
import { openPglite } from "./embedded";

const newDirectory = useDirectories();

test.each(["statement", "transaction"])(
  "a %s that cannot be logged ends the process, and what was committed is there afterwards",
  async (manner) => {
    const data = newDirectory();
    await copyEmptyDatabase(data);
    const program = [...SHORT_LIVED, "--import=tsx", "server/testing/fill-disk.ts", data, manner];
    const { status, stdout, stderr } = spawnSync(process.execPath, program, {
      encoding: "utf8",
      timeout: 120_000,
      killSignal: "SIGKILL",
    });

    expect({ status, stdout }).toEqual({ status: 1, stdout: "" });
    expect(stderr).toContain("If the disk is full");
    const pglite = await openPglite(join(data, "postgres"));
    expect((await pglite.query("SELECT id FROM items")).rows).toEqual([{ id: 1 }]);
    await pglite.close();
  },
);
