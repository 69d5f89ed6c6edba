import type { Scope } from "./scopes";

/** What each page under app/ needs: a scope, any account, or nothing because it leads to an account. */
export const PAGE_ACCESS = {
  "/sign-in": "open",
  "/setup": "open",
  "/join": "open",
  "/forbidden": "account",
  "/": "workspace:read",
  "/audiences": "audiences:read",
  "/audiences/new": "audiences:read",
  "/audiences/priorities": "audiences:read",
  "/audiences/[id]": "audiences:read",
  "/audiences/[id]/details": "audiences:read",
  "/reports": "reports:read",
  "/reports/saved": "reports:read",
  "/reports/saved/[id]": "reports:read",
  "/reports/overlap": "reports:read",
  "/reports/rfm": "reports:read",
  "/reports/lookalikes": "reports:read",
  "/reports/lookalikes/[id]": "reports:read",
  "/reports/lift": "reports:read",
  "/reports/movement": "reports:read",
  "/events": "tags:read",
  "/events/trends": "reports:read",
  "/events/top-values": "reports:read",
  "/events/funnels": "reports:read",
  "/events/paths": "reports:read",
  "/events/retention": "reports:read",
  "/events/tracking": "imports:write",
  "/metrics": "metrics:read",
  "/metrics/new": "data:write",
  "/metrics/[id]": "metrics:read",
  "/metrics/[id]/edit": "data:write",
  "/packages": "packages:read",
  "/deliveries": "packages:read",
  "/deliveries/new": "packages:write",
  "/deliveries/destinations": "packages:read",
  "/deliveries/syncs/[id]": "packages:read",
  "/deliveries/[id]": "packages:read",
  "/tags": "tags:read",
  "/users": "users:read",
  "/identity": "users:read",
  "/import": "imports:write",
  "/import/events": "imports:write",
  "/import/lookups": "imports:write",
  "/data": "sources:write",
  "/data/connections": "sources:write",
  "/data/tasks": "data:read",
  "/data/quality": "data:read",
  "/data/lineage": "data:read",
  "/data/alerts": "data:read",
  "/jobs": "jobs:read",
  "/privacy": "privacy:write",
  "/settings": "workspace:read",
  "/settings/presets": "workspace:write",
  "/settings/webhooks": "webhooks:write",
  "/settings/keys": "keys:write",
  "/settings/accounts": "accounts:write",
  "/settings/audit": "audit:read",
  "/settings/storage": "monitoring:read",
} as const satisfies Record<string, Scope | "account" | "open">;

export type PageAccess = (typeof PAGE_ACCESS)[keyof typeof PAGE_ACCESS];

const PATTERNS = Object.entries(PAGE_ACCESS).map(
  ([route, access]) => [new RegExp(`^${route.replace(/\[\w+\]/g, "[^/]+")}$`), access] as const,
);

/** An address with no page needs an account, which is then told so. */
export function accessToPage(pathname: string): PageAccess {
  return PATTERNS.find(([pattern]) => pattern.test(pathname))?.[1] ?? "account";
}

export function mayOpenPage(scopes: readonly Scope[], pathname: string): boolean {
  const access = accessToPage(pathname);
  return access === "open" || access === "account" || scopes.includes(access);
}
