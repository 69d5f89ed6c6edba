// The rule that runs by itself, the guard's limits, and the exceptions that admins make.
import { hash } from "node:crypto";
import { canonicalSpellings } from "#engine/identifiers/canonical";
import { spellingsOfText } from "#engine/identifiers/spellings";
import { readPersons } from "#engine/persons/persons";
import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { CatalogIdentifierType } from "#kernel/catalog/catalog";
import { maskIdentifier } from "#kernel/masking/mask";
import type { Stores } from "#kernel/stores";
import { requirePart } from "#library/users/user";
import type { IdentityRule } from "#platform/db/generated/client";
import { toStorableText } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import { CorralError } from "#shared/errors";
import { hashSchema } from "#shared/identifiers";
import {
  type Blocking,
  type DifferentUsers,
  IDENTITY_LIMITS,
  type IdentitySettings,
} from "#shared/identity";
import { requireTypes } from "./plan-rule";

export async function readRule(db: Transaction): Promise<IdentityRule> {
  const rule = await db.identityRule.findFirst();
  if (rule) return rule;
  await db.identityRule.createMany({ data: {}, skipDuplicates: true });
  return db.identityRule.findFirstOrThrow();
}

export async function readSettings(db: Transaction): Promise<IdentitySettings> {
  const { by, mostSharing, largestGroup } = await readRule(db);
  return { by, mostSharing, largestGroup };
}

export async function saveSettings(
  stores: Stores,
  actor: Actor,
  given: Partial<IdentitySettings>,
): Promise<IdentitySettings> {
  const catalog = await stores.catalog.read();
  return stores.db.$transaction(async (transaction) => {
    const before = await readSettings(transaction);
    const after = {
      by: requireTypes(catalog, given.by ?? before.by).map(({ key }) => key),
      mostSharing: given.mostSharing ?? before.mostSharing,
      largestGroup: given.largestGroup ?? before.largestGroup,
    };
    await transaction.identityRule.updateMany({ data: after });
    await recordAudit(transaction, actor, {
      action: "identity.update",
      subjectId: "settings",
      before,
      after,
    });
    return after;
  });
}

function requireRoom(count: number): void {
  const limit = IDENTITY_LIMITS.exceptions;
  if (count >= limit) throw new CorralError("merge.tooManyExceptions", { limit });
}

export async function blockValue(
  stores: Stores,
  actor: Actor,
  { type: key, value, note }: Blocking,
): Promise<{ id: number }> {
  const catalog = await stores.catalog.read();
  const [type] = requireTypes(catalog, [key]) as [CatalogIdentifierType];
  const text = value.trim().toWellFormed();
  if (text === "") throw new CorralError("merge.blankValue");
  const isDigest = /^([0-9a-f]{32}){1,2}$/i.test(text);
  const canonical = canonicalSpellings(catalog, type, text);
  // Users are joined by a number's international form, which any other text would never equal.
  if (type.form === "phone" && !isDigest && !canonical.some((own) => /^\+\d+$/.test(own)))
    throw new CorralError("merge.unreadablePhone");
  const spellings = canonical.flatMap((own) => spellingsOfText(type, own));
  const digests = [
    ...(isDigest ? [text.toLowerCase()] : []),
    ...spellings.flatMap((spelling) => hashSchema.options.map((name) => hash(name, spelling))),
  ];
  const data = {
    type: type.key,
    hint: toStorableText(maskIdentifier(text)),
    note: toStorableText(note),
  };
  return stores.db.$transaction(async (transaction) => {
    const select = { id: true } as const;
    const where = { type: type.key, digests: { hasEvery: digests } };
    const known = await transaction.blockedValue.findFirst({ where, select });
    if (known) return known;
    requireRoom(await transaction.blockedValue.count());
    const { id } = await transaction.blockedValue.create({
      data: { ...data, digests, createdBy: actor.name },
      select,
    });
    await recordAudit(transaction, actor, {
      action: "identity.block",
      subjectId: String(id),
      after: { ...data, name: data.hint },
    });
    return { id };
  });
}

export async function markDifferent(
  stores: Stores,
  actor: Actor,
  { ids, note }: DifferentUsers,
): Promise<{ id: number }> {
  const { db, warehouse } = stores;
  const catalog = await stores.catalog.read();
  const codes = await Promise.all(ids.map((id) => requirePart(warehouse, catalog, id, {})));
  const pair = { low: Math.min(...codes), high: Math.max(...codes) };
  if (pair.low === pair.high) throw new CorralError("merge.sameId");
  const persons = await readPersons(warehouse, catalog.workspace);
  if (persons.personOf(pair.low) === persons.personOf(pair.high))
    throw new CorralError("merge.alreadySame");
  return db.$transaction(async (transaction) => {
    requireRoom(await transaction.differentUsers.count());
    const data = { note: toStorableText(note) };
    const { id } = await transaction.differentUsers.upsert({
      where: { low_high: pair },
      create: { ...pair, ...data, createdBy: actor.name },
      update: data,
    });
    await recordAudit(transaction, actor, { action: "identity.keepApart", subjectId: String(id) });
    return { id };
  });
}

export function removeException(
  { db }: Stores,
  actor: Actor,
  kind: "blocked" | "different",
  id: number,
): Promise<{ id: number }> {
  return db.$transaction(async (transaction) => {
    const { count } = await (kind === "blocked"
      ? transaction.blockedValue.deleteMany({ where: { id } })
      : transaction.differentUsers.deleteMany({ where: { id } }));
    if (count === 0) throw new CorralError("merge.noSuchException");
    const action = kind === "blocked" ? "identity.unblock" : "identity.allow";
    await recordAudit(transaction, actor, { action, subjectId: String(id) });
    return { id };
  });
}
