import { isDeepStrictEqual } from "node:util";
import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import { changeCatalog } from "#kernel/catalog/change";
import type { Stores } from "#kernel/stores";
import type { Destination as DestinationRow } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";
import { refuseTaken } from "#platform/db/unique";
import type { Destination, SavedDestination } from "#shared/destinations";
import { refuseOutdatedEdit } from "#shared/edits";
import { CorralError } from "#shared/errors";
import { foldName } from "#shared/text";
import type { Platform } from "../platforms/kit/define";
import { platformOf } from "../platforms/registry";
import { findDestination, sealValues, unsealValues } from "./access";
import { followEdit } from "./follow-edit";
import { type GivenSettings, pickSettings, requireComplete, type Values } from "./settings";

export interface DestinationDraft {
  name: string;
  settings: GivenSettings;
  needsApproval?: boolean | undefined;
  /** The editor's word that a changed address leads to the same place. */
  hasMoved?: boolean | undefined;
}

export async function listDestinations(
  db: Transaction,
  { scopes }: Actor,
  id?: string,
): Promise<Destination[]> {
  const rows = await db.destination.findMany({
    where: { id },
    include: { _count: { select: { syncs: true } } },
    orderBy: { foldedName: "asc" },
  });
  return rows.map((row) => ({
    id: row.id,
    name: row.name,
    type: row.type,
    needsApproval: row.needsApproval,
    settings: scopes.includes("destinations:write") ? (row.settings as Values) : null,
    secrets: row.secretKeys,
    syncs: row._count.syncs,
    createdBy: row.createdBy,
    updatedAt: row.updatedAt.toISOString(),
  }));
}

/** An address often holds a secret in its path, so the log keeps only the host. */
function forAudit({ name, type, settings, needsApproval }: DestinationRow): object {
  const shown = Object.entries(settings as Values).map(([key, value]) => [
    key,
    /^https?:/i.test(String(value)) ? new URL(String(value)).host : value,
  ]);
  return { name, type, needsApproval, settings: Object.fromEntries(shown) };
}

/** The stored secrets that were left out. Otherwise anyone who may edit could have them sent to a server of their own. */
function carrySecretsOver(
  stores: Stores,
  platform: Platform,
  before: DestinationRow,
  given: GivenSettings,
): Values {
  const leftOut = before.secretKeys.filter((key) => given[key] === undefined);
  if (leftOut.length === 0) return {};
  const open = pickSettings(platform, given, ({ isSecret }) => !isSecret);
  if (!isDeepStrictEqual(open, before.settings)) {
    const labels = leftOut.flatMap((key) => platform.fields[key]?.label ?? []);
    throw new CorralError("destination.secretsAgain", {
      fields: labels.map(({ en }) => en).join(", "),
      fieldsZh: labels.map(({ zh }) => zh).join("、"),
    });
  }
  const stored = unsealValues(stores, before.secrets);
  if (!stored) throw new CorralError("destination.otherSecret", { name: before.name });
  return Object.fromEntries(Object.entries(stored).filter(([key]) => leftOut.includes(key)));
}

function generateSecrets({ fields }: Platform, secrets: Values): Record<string, string> {
  const made = Object.entries(fields).flatMap(([key, field]) =>
    field.generate && !(key in secrets) ? [[key, field.generate()]] : [],
  );
  return Object.fromEntries(made);
}

/** Creates a destination, or with a `reference` replaces that one. */
export async function saveDestination(
  stores: Stores,
  actor: Actor,
  { name, settings: given, needsApproval, hasMoved = false }: DestinationDraft,
  edited?: { reference: string; expectedUpdatedAt?: string | undefined },
): Promise<SavedDestination> {
  const platform = platformOf(given.type);
  const saving = changeCatalog(stores, async (transaction) => {
    const before = edited && (await findDestination(transaction, edited.reference));
    if (before) refuseOutdatedEdit(before.updatedAt, edited.expectedUpdatedAt);
    if (before && before.type !== given.type) throw new CorralError("destination.typeChange");
    const settings = pickSettings(platform, given, ({ isSecret }) => !isSecret);
    const renewed = pickSettings(platform, given, ({ isSecret }) => isSecret);
    const known = { ...(before && carrySecretsOver(stores, platform, before, given)), ...renewed };
    const generated = generateSecrets(platform, known);
    const secrets = { ...known, ...generated };
    requireComplete(platform, { ...settings, ...secrets });

    const keepsSecrets = before && isDeepStrictEqual(secrets, unsealValues(stores, before.secrets));
    const keepsAccess = keepsSecrets && isDeepStrictEqual(settings, before.settings);
    const data = {
      name,
      foldedName: foldName(name),
      type: platform.type,
      settings,
      secrets: keepsAccess ? before.secrets : sealValues(stores, secrets),
      secretKeys: Object.keys(secrets),
      needsApproval,
      updatedAt: new Date(),
      throttledUntil: null,
      ...(!keepsAccess && { tokens: null }),
    };
    const row = before
      ? await transaction.destination.update({ where: { id: before.id }, data })
      : await transaction.destination.create({ data: { ...data, createdBy: actor.name } });
    if (before) await followEdit(transaction, actor, { before, after: row, hasMoved });
    await recordAudit(transaction, actor, {
      action: before ? "destination.update" : "destination.create",
      subjectId: row.id,
      before: before && forAudit(before),
      after: { ...forAudit(row), ...(hasMoved && { hasMoved }) },
    });
    const [saved] = (await listDestinations(transaction, actor, row.id)) as [Destination];
    return { ...saved, generated };
  });
  return saving.catch(refuseTaken("destination.nameTaken", { name }));
}

export function deleteDestination(
  stores: Stores,
  actor: Actor,
  reference: string,
): Promise<{ id: string }> {
  return changeCatalog(stores, async (transaction) => {
    const row = await findDestination(transaction, reference);
    const { id, name } = row;
    const count = await transaction.sync.count({ where: { destinationId: id } });
    if (count > 0) throw new CorralError("destination.inUse", { name, count });
    await transaction.destination.delete({ where: { id } });
    await recordAudit(transaction, actor, {
      action: "destination.delete",
      subjectId: id,
      before: forAudit(row),
    });
    return { id };
  });
}
