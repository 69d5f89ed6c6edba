import type { Actor } from "../auth/actor";
import type { Scope } from "../shared/scopes";
import { USER_ID_TYPE } from "./write-file";

interface Contents {
  readonly idType: string;
  readonly hash?: string | null;
}

/** What it takes to make a package, download it or hand out its link. */
export function scopesToExport({ idType, hash }: Contents): Scope[] {
  return idType === USER_ID_TYPE || hash
    ? ["packages:write"]
    : ["packages:write", "identifiers:export"];
}

export function mayExport(actor: Actor, contents: Contents): boolean {
  return scopesToExport(contents).every((scope) => actor.scopes.includes(scope));
}
