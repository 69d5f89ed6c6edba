import { z } from "zod";

export const SCOPES = [
  "tags:read",
  "tags:write",
  "tags:restricted",
  "imports:write",
  "sources:write",
  "data:read",
  "data:write",
  "events:write",
  "events:trusted",
  "audiences:read",
  "audiences:write",
  "packages:read",
  "packages:write",
  "destinations:write",
  "syncs:approve",
  "users:read",
  "users:merge",
  "identifiers:read",
  "identifiers:export",
  "memberships:read",
  "metrics:read",
  "features:read",
  "privacy:write",
  "webhooks:write",
  "reports:read",
  "reports:write",
  "jobs:read",
  "jobs:write",
  "keys:write",
  "workspace:read",
  "workspace:write",
  "accounts:write",
  "audit:read",
  "backups:write",
  "monitoring:read",
] as const;

export const scopeSchema = z.enum(SCOPES).meta({ id: "Scope" });
export type Scope = z.infer<typeof scopeSchema>;

const viewer: readonly Scope[] = [
  "workspace:read",
  "tags:read",
  "audiences:read",
  "reports:read",
  "metrics:read",
  "jobs:read",
];
const marketer: readonly Scope[] = [
  ...viewer,
  "audiences:write",
  "packages:read",
  "packages:write",
  "jobs:write",
  "reports:write",
];
const operator: readonly Scope[] = [
  ...marketer,
  "syncs:approve",
  "users:read",
  "identifiers:read",
  "identifiers:export",
  "memberships:read",
  "features:read",
];

export const ROLE_SCOPES = { admin: SCOPES, operator, marketer, viewer } as const;

export const roleSchema = z.enum(["viewer", "marketer", "operator", "admin"]).meta({ id: "Role" });
export type Role = z.infer<typeof roleSchema>;

/** A role that this release does not know grants nothing. */
export function scopesOfRole(role: string): readonly Scope[] {
  return Object.hasOwn(ROLE_SCOPES, role) ? ROLE_SCOPES[role as Role] : [];
}

export function knownScopes(names: readonly string[]): Scope[] {
  return SCOPES.filter((scope) => names.includes(scope));
}
