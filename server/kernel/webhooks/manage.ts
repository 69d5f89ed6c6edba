import { randomBytes, randomUUID } from "node:crypto";
import { toStorableText } from "#platform/db/json";
import { CorralError } from "#shared/errors";
import type { Webhook, WebhookRequest } from "#shared/webhooks";
import type { Actor } from "../actor/actor";
import { seal, unseal } from "../actor/sealing";
import { recordAudit } from "../audit/record";
import { isPaused } from "../catalog/paused";
import type { Stores } from "../stores";
import { bodyOf } from "./announce";
import { attemptCall } from "./send";

export async function listWebhooks({ db, settings }: Stores, id?: string): Promise<Webhook[]> {
  const rows = await db.webhook.findMany({
    where: { id },
    include: { calls: { orderBy: { createdAt: "desc" }, take: 20 } },
    orderBy: { createdAt: "asc" },
  });
  return rows.map(({ secretEncrypted, createdAt, calls, ...row }) => ({
    ...row,
    secret: unseal(settings.secret, "webhooks", secretEncrypted) ?? null,
    createdAt: createdAt.toISOString(),
    calls: calls.map((call) => ({
      ...call,
      state: call.accepted ? "accepted" : call.dueAt ? "pending" : "abandoned",
      dueAt: call.dueAt?.toISOString() ?? null,
      createdAt: call.createdAt.toISOString(),
    })),
  }));
}

async function readWebhook(stores: Stores, id: string): Promise<Webhook> {
  const [webhook] = await listWebhooks(stores, toStorableText(id));
  if (!webhook) throw new CorralError("webhook.notFound");
  return webhook;
}

/** An address often holds a secret in its path, so the log keeps only the host. */
function forAudit({ url, events }: Pick<Webhook, "url" | "events">): object {
  return { name: new URL(url).host, events };
}

export async function createWebhook(
  stores: Stores,
  actor: Actor,
  request: WebhookRequest,
): Promise<Webhook> {
  const { username, password, href: url } = new URL(request.url);
  if (username || password) throw new CorralError("webhook.credentialsInUrl");
  const secretEncrypted = seal(
    stores.settings.secret,
    "webhooks",
    `whsec_${randomBytes(32).toString("base64")}`,
  );
  const { id } = await stores.db.$transaction(async (transaction) => {
    const row = await transaction.webhook.create({
      data: { url, secretEncrypted, events: [...new Set(request.events)] },
    });
    await recordAudit(transaction, actor, {
      action: "webhook.create",
      subjectId: row.id,
      after: forAudit(row),
    });
    return row;
  });
  return readWebhook(stores, id);
}

export async function deleteWebhook(
  stores: Stores,
  actor: Actor,
  id: string,
): Promise<{ id: string }> {
  const before = forAudit(await readWebhook(stores, id));
  await stores.db.$transaction(async (transaction) => {
    await transaction.webhook.deleteMany({ where: { id } });
    await recordAudit(transaction, actor, {
      action: "webhook.delete",
      subjectId: id,
      before,
    });
  });
  return { id };
}

/** Sends one call, with no retry, and waits for its outcome. */
export async function testWebhook(stores: Stores, id: string): Promise<Webhook> {
  await readWebhook(stores, id);
  if (await isPaused(stores)) throw new CorralError("workspace.paused");
  const type = "webhook.test";
  const call = await stores.db.webhookCall.create({
    data: { webhookId: id, eventKey: randomUUID(), type, body: bodyOf(type, {}), dueAt: null },
    include: { webhook: true },
  });
  await attemptCall(stores, call);
  return readWebhook(stores, id);
}
