// The reference workspace's destination. Its receiver is gone by the time it is checked, so its sync is paused.
import { expect } from "vitest";
import type { Instance } from "./instance";
import { startHttpReceiver } from "./receivers/http";

const SEND = { destination: "Hook", name: "Sent" };

/** Format 1 has none. */
export async function addSync(corral: Instance) {
  if (!(await corral.send("GET", "/destinations")).ok) return;
  const receiver = await startHttpReceiver();
  receiver.refused.add("u2");
  await corral.post("/destinations", { name: "Hook", settings: receiver.settings });
  const started = await corral.post("/audiences/Listed/sends", SEND);
  await corral.resultOf(started);
  await corral.send("PATCH", `/syncs/${started.id}`, { paused: true });
  // Pausing calls for one more run, which would otherwise start at any time and perhaps be caught in a backup.
  const last = await corral.send("DELETE", `/syncs/${started.id}/refused-removals`);
  await corral.resultOf(await last.json());
  await receiver.close();
}

export async function checkSync(corral: Instance) {
  const [sync] = (await corral.get("/syncs")).syncs;
  expect(sync).toMatchObject({ state: "paused", destinationName: "Hook", members: 1, rejected: 1 });
  expect((await corral.get(`/syncs/${sync.id}/rejected`)).rows).toMatchObject([{ ids: ["u2"] }]);
}
