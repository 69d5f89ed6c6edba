import { isDeepStrictEqual } from "node:util";
import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { Stores } from "#kernel/stores";
import { toJson } from "#platform/db/json";
import { refuseTaken } from "#platform/db/unique";
import { copyOf } from "#platform/warehouse/copy-table";
import { refuseOutdatedEdit } from "#shared/edits";
import { CorralError } from "#shared/errors";
import type { Source, SourceDefinition, SourceMapping } from "#shared/sources";
import { foldName } from "#shared/text";
import {
  definitionOf,
  describeSource,
  findSource,
  isRemote,
  lockSource,
} from "../source-records/read";
import { forgetPosition } from "../source-records/record";
import { settleDefinition } from "./check";
import { planCarryOver, withMaker } from "./copies/carry-over";
import { letGo } from "./release";

function lookupOf(mapping: SourceMapping): string | null {
  return mapping.type === "lookup" ? mapping.table : null;
}

/** A name, a schedule and a ready check have no bearing on what is loaded. */
function loadsAlike(left: SourceDefinition, right: SourceDefinition): boolean {
  const essence = ({ origin, mapping }: SourceDefinition): unknown =>
    toJson([{ ...origin, ready: null }, mapping]);
  return isDeepStrictEqual(essence(left), essence(right));
}

/** Creates a source, or with a `reference` replaces that one's definition. Neither loads it. */
export async function saveSource(
  stores: Stores,
  actor: Actor,
  given: SourceDefinition,
  reference?: string,
  {
    force = false,
    expectedUpdatedAt,
  }: { force?: boolean; expectedUpdatedAt?: string | undefined } = {},
): Promise<Source> {
  const { db } = stores;
  const definition = await settleDefinition(stores, given);
  const { name, mapping } = definition;
  const lookup = lookupOf(mapping);
  const current = reference === undefined ? undefined : await findSource(db, reference);
  const before = current && definitionOf(current);
  if (before && (before.mapping.type !== mapping.type || current.lookup !== lookup)) {
    throw new CorralError("source.targetChange");
  }
  const others = { id: { not: current?.id } };
  if (lookup !== null && (await db.source.count({ where: { lookup, ...others } })) > 0) {
    throw new CorralError("source.lookupTaken", { table: lookup });
  }
  if (lookup !== null && (await db.lookupFile.count({ where: { name: lookup } })) > 0) {
    throw new CorralError("lookup.ofFile", { table: lookup });
  }
  if ((await db.source.count({ where: { foldedName: foldName(name), ...others } })) > 0) {
    throw new CorralError("source.nameTaken", { name });
  }
  const isAlike = before && loadsAlike(before, definition);
  // These checks come before the origin is released, since that cannot be undone.
  if (current) refuseOutdatedEdit(current.updatedAt, expectedUpdatedAt);
  const served = current && copyOf(current);
  if (before && served && !isAlike && isRemote(definition))
    planCarryOver(withMaker(served, before), definition);
  if (current && !isAlike) await letGo(stores, current, force);

  const data = { ...definition, lookup, foldedName: foldName(name), updatedAt: new Date() };
  const saving = db.$transaction(async (transaction) => {
    const locked = current && (await lockSource(transaction, current.id));
    if (locked) refuseOutdatedEdit(locked.updatedAt, expectedUpdatedAt);
    if (locked && !isAlike) await forgetPosition(transaction, locked);
    const copy = locked && copyOf(locked);
    const changed = {
      copy: copy && withMaker(copy, definitionOf(locked)),
      revision: { increment: 1 },
      problem: toJson(null),
      paused: current?.paused && current.problem === null,
    };
    const source = current
      ? await transaction.source.update({
          where: { id: current.id },
          data: { ...data, ...(!isAlike && changed) },
        })
      : await transaction.source.create({ data: { ...data, createdBy: actor.name } });
    await recordAudit(transaction, actor, {
      action: current ? "source.update" : "source.create",
      subjectId: source.id,
      before,
      after: definition,
    });
    return source;
  });
  return describeSource(db, await saving.catch(refuseTaken("source.nameTaken", { name })));
}
