// Consent is a rule over ordinary data, so a withdrawal is found by comparing who meets it with who did.
import { isDeepStrictEqual } from "node:util";
import { keyedHasher } from "#engine/dictionary/hashes";
import { type Run, withRun } from "#engine/layers/run";
import { openWorkbench } from "#engine/layers/workbench";
import { isMember } from "#engine/rules/membership";
import type { SetNode } from "#engine/rules/sets";
import { withAllParts } from "#engine/searches/kept";
import { keepAllocation, retireAllocation } from "#kernel/allocations/draft";
import type { StoredSet } from "#kernel/catalog/catalog";
import { storedSetJson } from "#kernel/catalog/json";
import { unattended } from "#kernel/jobs/context";
import type { Stores } from "#kernel/stores";
import type { ConsentMark } from "#platform/db/generated/client";
import { toJson } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import { runEveryStep } from "#platform/runtime/steps";
import { raw, sql } from "#platform/warehouse/sql";
import type { RuleContent } from "#shared/rule";

function setsOf({ consenting, ever }: ConsentMark): [consenting: StoredSet, ever: StoredSet] {
  return [storedSetJson.parse(consenting), storedSetJson.parse(ever)];
}

/** Returns false if another instance has moved the mark on meanwhile. */
async function dropMark(transaction: Transaction, mark: ConsentMark): Promise<boolean> {
  const where = { preset: mark.preset, setKey: mark.setKey };
  if ((await transaction.consentMark.deleteMany({ where })).count === 0) return false;
  for (const { allocation } of setsOf(mark)) await retireAllocation(transaction, allocation);
  return true;
}

/** Stores the keyed hashes of the users' IDs, and returns their batch. */
async function storeHashes(run: Run, users: SetNode): Promise<number> {
  const { db, warehouse } = run.stores;
  const bench = await openWorkbench(run, "scratch");
  const hashOf = await keyedHasher(db);
  const ids = sql`SELECT id FROM dictionary WHERE ${isMember(await withAllParts(run, users), warehouse.buckets)}`;
  await bench.run(
    sql`INSERT INTO consent_changes SELECT ${bench.allocation}, ${hashOf(raw("id"))} FROM ${warehouse.gathered(ids)}`,
  );
  return bench.allocation;
}

async function compare(run: Run, preset: string, rule: RuleContent): Promise<void> {
  const { sets, stores, catalog } = run;
  const { db } = stores;
  const mark = await db.consentMark.findUnique({ where: { preset } });
  const now = await run.plan(rule);
  // Those whom a new rule leaves out have withdrawn nothing.
  const isSameRule = mark !== null && isDeepStrictEqual(mark.rule, rule);
  if (
    mark &&
    (mark.revision > catalog.workspace.revision || (isSameRule && mark.setKey === now.key))
  )
    return;
  const seen = { setKey: now.key, revision: catalog.workspace.revision };

  const [before = now, ever = now] = isSameRule
    ? await Promise.all(setsOf(mark).map((set) => run.kept(set)))
    : [];
  const came = sets.except(now, before);
  const changes = { withdraw: sets.except(before, now), regain: sets.and([came, ever]) };
  const [withdrawn = 0, regained = 0, added = 0] = await run.count(
    changes.withdraw,
    changes.regain,
    came,
  );
  if (isSameRule && withdrawn + added === 0) {
    await db.consentMark.updateMany({ where: { preset, setKey: mark.setKey }, data: seen });
    return;
  }

  const entries = [
    ...(withdrawn > 0
      ? [{ kind: "withdraw", batch: await storeHashes(run, changes.withdraw) }]
      : []),
    ...(regained > 0 ? [{ kind: "regain", batch: await storeHashes(run, changes.regain) }] : []),
  ];
  const stored = {
    consenting: await run.store("consent", now),
    ever: await run.store("consent", sets.or([ever, now])),
  };
  await db.$transaction(async (transaction) => {
    if (mark && !(await dropMark(transaction, mark))) return;
    const { count } = await transaction.consentMark.createMany({
      data: {
        preset,
        ...seen,
        rule: toJson(rule),
        consenting: storedSetJson.encode(stored.consenting),
        ever: storedSetJson.encode(stored.ever),
      },
      skipDuplicates: true,
    });
    if (count === 0) return;
    for (const { allocation, users } of Object.values(stored))
      await keepAllocation(transaction, allocation, users);
    await transaction.ledgerEntry.createMany({
      data: entries.map((entry) => ({ ...entry, subject: preset })),
    });
  });
}

export async function noteConsentChanges(stores: Stores): Promise<void> {
  const { db } = stores;
  const { consent } = (await stores.catalog.read()).workspace;
  for (const mark of await db.consentMark.findMany({
    where: { preset: { notIn: [...consent.keys()] } },
  })) {
    await db.$transaction((transaction) => dropMark(transaction, mark));
  }
  await runEveryStep(
    [...consent].map(
      ([preset, rule]) =>
        () =>
          withRun(unattended(stores), (run) => compare(run, preset, rule)),
    ),
  );
}
