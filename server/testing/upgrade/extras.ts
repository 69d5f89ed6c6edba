// Beside the reference workspace: what a later release has to convert, or to treat with more care.
import type { Instance } from "../instance";

const numbers = (from: number, to: number) => Array.from({ length: to - from }, (_, i) => from + i);
const ruleOf = (root: object) => ({ version: 1, root });
const pathOf = (url: string) => new URL(url).pathname;

/** Users 10 to 39, of whom 20 to 39 share ten addresses with each other. */
export const MEMBERS = numbers(10, 40).map((number) => `m${number}`);
export const addressOf = (id: string): string => {
  const number = Number(id.slice(1));
  return `m${number < 30 ? number : number - 10}@example.org`;
};

async function addMembers(corral: Instance) {
  const rows = MEMBERS.map((id, n) => [id, "yes", addressOf(id), addressOf(id), n % 3].join());
  const csv = ["id,consent,email,contact,grade", ...rows].join("\n");
  const identifiers = [{ type: "email", column: "email" }];
  await corral.resultOf(await corral.startImport(csv, { identifiers }));
  const signUp = { type: "track", event: "Sign-up", timestamp: "2024-03-01T12:00:00Z" };
  await corral.track(
    MEMBERS.map((id) => ({ ...signUp, userId: id, properties: { address: addressOf(id) } })),
  );
  await corral.post("/audiences", { name: "Members", rule: ruleOf({ type: "has", tag: "grade" }) });
}

/** Both links are made before the opt-outs, and the delivery's has been pulled. */
async function addOptOuts(corral: Instance) {
  const rule = ruleOf({ type: "tag", tag: "consent", in: [true] });
  await corral.send("PUT", "/presets/csv/consent", { rule });
  const built = await corral.post("/packages", { audience: "Members", preset: "csv" });
  await corral.resultOf(built);
  const fixed = await corral.post(`/packages/${built.id}/links`, { expiresInHours: null });
  const draft = { name: "Feed", audience: "Members", outputs: [{}] };
  await corral.resultOf(await corral.post("/deliveries", draft));
  const { outputs } = await corral.get("/deliveries/Feed");
  const latest = await corral.post(`/outputs/${outputs[0].id}/links`);
  await (await fetch(latest.url)).text();

  await corral.resultOf(await corral.startImport("id,consent\nm10,no"));
  const listed = { ids: [addressOf("m11")], idType: "email" };
  await corral.resultOf(await corral.post("/suppressions", listed));
  return { fixedLink: pathOf(fixed.url), changesLink: pathOf(latest.changesUrl) };
}

/** A copy of an arm, a saved snapshot, and arms whose delivery is gone. */
async function addHoldouts(corral: Instance) {
  const arms = [
    { name: "sent", percent: 50 },
    { name: "held", percent: 50, holdout: true },
  ];
  for (const name of ["Trial", "Gone"]) {
    const draft = { name, audience: "Members", seed: "trial", arms };
    const { snapshotId } = await corral.resultOf(await corral.post("/deliveries", draft));
    if (name === "Gone") continue;
    await corral.resultOf(
      await corral.post(`/snapshots/${snapshotId}/audiences`, { name: "Saved" }),
    );
  }
  await corral.post(`/audiences/${encodeURIComponent("Trial · sent")}/duplicate`, { name: "Copy" });
  await corral.send("DELETE", "/deliveries/Gone");
}

async function addInsight(corral: Instance) {
  const rule = ruleOf({ type: "range", tag: "bought", gte: 1 });
  await corral.post("/audiences", { name: "Buyers", rule });
  await corral.resultOf(await corral.post("/reports", { name: "Lagos", audiences: ["Lagos"] }));
  const model = await corral.resultOf(await corral.post("/lookalikes", { seed: "Lagos" }));
  const saving = { name: "Like Lagos", size: 50 };
  await corral.resultOf(await corral.post(`/lookalikes/${model.modelId}/audiences`, saving));
}

export type Extras = Awaited<ReturnType<typeof addExtras>>;

export async function addExtras(corral: Instance) {
  await addMembers(corral);
  const links = await addOptOuts(corral);
  await addHoldouts(corral);
  await addInsight(corral);
  await corral.send("PATCH", "/tags/tier", { restricted: true });
  // No package fails here, so this is never called.
  await corral.post("/webhooks", { url: "https://example.invalid", events: ["package.failed"] });
  const { key } = await corral.post("/keys", { name: "page", scopes: ["events:write"] });
  return { ...links, pageKey: key };
}
