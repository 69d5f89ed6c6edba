import { Webhook as Signer } from "standardwebhooks";
import type { Prisma } from "#platform/db/generated/client";
import { type Poller, startPolling } from "#platform/runtime/poll";
import { unseal } from "../actor/sealing";
import { isPaused } from "../catalog/paused";
import type { Stores } from "../stores";
import { announceFailures } from "./announce";

type Call = Prisma.WebhookCallGetPayload<{ include: { webhook: true } }>;

const LOOK_MS = 2000;
const TIMEOUT_MS = 10_000;
const CALLS_AT_ONCE = 20;
const KEPT_DAYS = 30;

/** The pause after each attempt. The first is longer than the timeout, so no two attempts overlap. */
const RETRY_SECONDS = [15, 60, 300, 1800, 7200, 21_600, 43_200];

/** The HTTP status, or why there was none. */
async function post({ settings }: Stores, { id, body, webhook }: Call): Promise<string> {
  const secret = unseal(settings.secret, "webhooks", webhook.secretEncrypted);
  if (!secret) return "CORRAL_SECRET has changed";
  const sentAt = new Date();
  try {
    const response = await fetch(webhook.url, {
      method: "POST",
      body,
      // The admin approved this address and no other.
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_MS),
      headers: {
        "content-type": "application/json",
        "user-agent": "Corral",
        "webhook-id": id,
        "webhook-timestamp": String(Math.floor(sentAt.getTime() / 1000)),
        "webhook-signature": new Signer(secret).sign(id, sentAt, body),
      },
    });
    await response.body?.cancel();
    return String(response.status);
  } catch (error) {
    const { name, cause } = error as Error & { cause?: NodeJS.ErrnoException };
    return cause?.code ?? cause?.message ?? name;
  }
}

export async function attemptCall(stores: Stores, call: Call, now = new Date()): Promise<void> {
  const { id, attempts } = call;
  const pause = RETRY_SECONDS[attempts];
  // Setting the next attempt first claims this one, and ensures a retry if the server dies during it.
  const { count } = await stores.db.webhookCall.updateMany({
    where: { id, attempts },
    data: {
      attempts: attempts + 1,
      dueAt: pause && call.dueAt ? new Date(now.getTime() + pause * 1000) : null,
    },
  });
  if (count === 0) return;
  const outcome = await post(stores, call);
  const accepted = /^2\d\d$/.test(outcome);
  await stores.db.webhookCall.updateMany({
    where: { id },
    data: { outcome, ...(accepted && { accepted, dueAt: null }) },
  });
}

export async function sendDueCalls(stores: Stores, now = new Date()): Promise<void> {
  const { db } = stores;
  if ((await db.webhook.count()) === 0 || (await isPaused(stores))) return;
  await announceFailures(db, now);
  const calls = await db.webhookCall.findMany({
    where: { dueAt: { lte: now } },
    include: { webhook: true },
    orderBy: { dueAt: "asc" },
    take: CALLS_AT_ONCE,
  });
  await Promise.all(calls.map((call) => attemptCall(stores, call, now)));
}

export async function forgetOldCalls({ db }: Stores, now: Date): Promise<void> {
  await db.webhookCall.deleteMany({
    where: { createdAt: { lt: new Date(now.getTime() - KEPT_DAYS * 86_400_000) } },
  });
}

export function startWebhookSender(stores: Stores): Poller {
  return startPolling(LOOK_MS, "Webhooks were not called", () => sendDueCalls(stores));
}
