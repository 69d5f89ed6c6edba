// Who must not be in a package as things stand, and a digest by which a change in that is noticed.
import { hash } from "node:crypto";
import { selectIdentifiers } from "#engine/identifiers/select";
import type { Run } from "#engine/layers/run";
import { compileMembers } from "#engine/rules/compile";
import type { SetNode } from "#engine/rules/sets";
import { settleTags } from "#ingest/identity/upkeep";
import { findUnsettled } from "#ingest/publishing/parts/policies";
import { stakesOn } from "#ingest/withdrawals/stakes";
import { unattended } from "#kernel/jobs/context";
import { Overtaken } from "#kernel/jobs/overtaken";
import { COMMITTED } from "#library/suppression/list";
import { findSuppressed } from "#library/suppression/users";
import { type Sql, sql } from "#platform/warehouse/sql";
import { CorralError, isRefusal } from "#shared/errors";
import { USER_ID_TYPE } from "#shared/identifiers";
import { type Format, idsOf } from "#shared/packages";
import { requirePreset } from "../presets/registry";
import { selectWithheld } from "./withheld";

export interface OptOuts {
  /** Everyone on the suppression list. */
  readonly listed: SetNode;
  /** Those, and everyone without the preset's consent. */
  readonly barred: SetNode;
  /** A digest of the opt-outs that affect the package, which changes when they do. Null if none affects it. */
  readonly state: string | null;
}

async function findConsenting(run: Run, { preset }: Format): Promise<SetNode> {
  const rule = run.catalog.workspace.consent.get(preset);
  try {
    return rule ? await run.plan(rule) : run.sets.everyone;
  } catch (cause) {
    // The cause may name a restricted tag.
    const isRuleAtFault = isRefusal(cause);
    throw isRuleAtFault
      ? new CorralError("consent.broken", { preset: requirePreset(preset).name }, { cause })
      : cause;
  }
}

/** For each shard that has rows, a checksum of the `item` that `select` gives, whatever their order. */
async function checksumsOf({ stores, options }: Run, select: Sql): Promise<string[]> {
  const shares = await stores.warehouse.rowsOfEveryShard<{ rows: number; total: string }>(
    sql`SELECT count() AS rows, toString(sum(cityHash64(item))) AS total FROM (${select})`,
    options,
  );
  return shares.flatMap(({ rows, total }) => (rows > 0 ? `${rows} ${total}` : []));
}

async function describeUsers(run: Run, users: SetNode): Promise<string[]> {
  if (users === run.sets.nobody) return [];
  const buckets = compileMembers(users, run.stores.warehouse.buckets, { from: 0, to: 2 ** 32 });
  return checksumsOf(
    run,
    sql`SELECT arraySort(bitmapToArray(members)) AS item FROM (${buckets}) WHERE bitmapCardinality(members) > 0`,
  );
}

/** An identifier is withheld for whoever has it, so users outside the package count too. */
async function describeIdentifiers(
  run: Run,
  format: Pick<Format, "idType" | "preset">,
  barred: SetNode,
): Promise<string[]> {
  const { catalog, sets, stores } = run;
  const { idType } = format;
  if (idType === USER_ID_TYPE) return [];
  const changes = await stores.db.suppressionChange.count({ where: { ...COMMITTED, idType } });
  const parts = changes > 0 ? [`${changes} changes`] : [];
  if (await selectWithheld(run, format, [])) parts.push(`${catalog.workspace.erasures} erasures`);
  if (barred === sets.nobody) return parts;
  for (const type of catalog.loadedForms(catalog.requireIdentifierType(idType))) {
    const held = selectIdentifiers(type, sets, barred, stores.warehouse.buckets);
    parts.push(...(await checksumsOf(run, sql`SELECT received AS item FROM (${held})`)));
  }
  return parts;
}

/**
 * `removed` were members until a rollback, whose opt-outs can no longer be told, or until a merge put them into a
 * holdout. They all count.
 */
export async function findOptOuts(
  run: Run,
  format: Format,
  members: SetNode,
  removed: SetNode = run.sets.nobody,
): Promise<OptOuts> {
  const { sets, catalog } = run;
  // Until then, a merged user might pass a new consent rule that one of their parts refuses.
  if (findUnsettled(catalog).some(({ key }) => stakesOn(catalog, key).length > 0)) {
    await settleTags(unattended(run.stores, run.signal));
    throw new Overtaken();
  }
  const listed = await findSuppressed(run);
  const barred = sets.or([listed, sets.not(await findConsenting(run, format))]);
  const parts = [await describeUsers(run, sets.or([sets.and([members, barred]), removed]))];
  for (const { idType } of idsOf(format)) {
    parts.push(await describeIdentifiers(run, { ...format, idType }, barred));
  }
  const state = parts.flat().length > 0 ? hash("sha256", JSON.stringify(parts), "base64url") : null;
  return { listed, barred, state };
}
