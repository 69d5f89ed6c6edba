import type { IncomingMessage, ServerResponse } from "node:http";
import { log } from "#platform/runtime/log";
import { requestSeconds } from "#platform/runtime/timings";

/** Paths hold tokens and user IDs, so only their start is ever logged or counted. */
const AREAS = [
  ["/api/v1/memberships", "memberships"],
  ["/api/v1/", "rest"],
  ["/api/trpc/", "trpc"],
  ["/api/health", "health"],
  ["/api/", "auth"],
  ["/v1/", "tracking"],
  ["/p/", "links"],
] as const;

export function observeRequest({ url, method }: IncomingMessage, response: ServerResponse): void {
  const startedAt = performance.now();
  response.on("finish", () => {
    const area = AREAS.find(([start]) => url?.startsWith(start))?.[1] ?? "pages";
    const status = response.statusCode;
    const ms = performance.now() - startedAt;
    requestSeconds.observe({ area, status }, ms / 1000);
    log.debug({ method, area, status, ms: Math.round(ms) }, "Request");
  });
}
