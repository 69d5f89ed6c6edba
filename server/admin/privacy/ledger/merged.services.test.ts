// A backup holds a mistaken merge whose parts lie on different shards, and one part is erased after the undo.
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { saveBackup } from "#testing/backups";
import { startDeployment } from "#testing/deployment";
import { useDirectories } from "#testing/directory";
import { importsOf } from "#testing/imports";
import { is, mergesOf } from "#testing/merges";
import { idsOf } from "#testing/opt-outs";
import { packageLines } from "#testing/packages";
import { startTestServer } from "#testing/server";
import { restoreBackup } from "../../operations/backup/restore";
import { updateLedger } from "./keeper";

const newDirectory = useDirectories();
// Each group is wider than a bucket, so its codes reach both shards.
const [shoppers, readers] = [idsOf("shop", 150), idsOf("news", 150)];

async function mergeAndEraseShoppers(env, backup: string) {
  const server = await startTestServer({ env });
  const { trpc: api } = server;
  const { finish, load, undo, count, save } = mergesOf(server);
  try {
    await load(["id,kind", ...shoppers.map((id) => `${id},shopper`)]);
    await load(["id,kind", ...readers.map((id) => `${id},reader`)]);
    await save("Readers", is("kind", "reader"));
    const rows = ["from,into", ...readers.map((id, n) => `${id},${shoppers[n]}`), "nobody,shop0"];
    async function mergeFile(dryRun: boolean) {
      const uploadId = await importsOf(() => server).upload(rows.join("\n"));
      return finish(api.identity.merge.mutate({ uploadId, dryRun }));
    }
    const outcome = { merged: 150, groups: 150, rejected: 1, usersAfter: 150 };
    expect(await mergeFile(true)).toMatchObject(outcome);
    expect(await count({ type: "all" })).toBe(300);
    const mistake = await mergeFile(false);
    expect(mistake).toMatchObject(outcome);
    expect(await count({ type: "all" })).toBe(150);

    await saveBackup(server, backup);
    await undo(mistake);
    await finish(api.privacy.erase.mutate({ ids: shoppers }));
    await updateLedger(server.stores);
  } finally {
    await server.close();
  }
}

test("a restore on shards erases the part that was erased, and spares the other", async () => {
  const [original, empty] = await Promise.all([startDeployment(), startDeployment()]);
  onTestFinished(() => Promise.all([original.stop(), empty.stop()]));
  const kept = newDirectory();
  const [backup, ledger] = [join(kept, "backup.tar"), join(kept, "ledger.jsonl")];
  await mergeAndEraseShoppers({ ...original.env, CORRAL_LEDGER: ledger }, backup);

  await restoreBackup(backup, { directory: newDirectory(), ledger, env: empty.env });
  const restored = await empty.openInstance();
  onTestFinished(() => restored.close());
  const { lines } = await packageLines(restored, { audience: "Readers" });
  expect(lines.sort()).toEqual([...readers].sort());
});
