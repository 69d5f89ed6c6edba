import { z } from "zod";
import { findHoldoutsBehind, holdoutsToKeep } from "#activation/snapshots/holdouts";
import { type Run, withRun } from "#engine/layers/run";
import type { Actor } from "#kernel/actor/actor";
import { keepAllocation } from "#kernel/allocations/draft";
import type { Catalog } from "#kernel/catalog/catalog";
import { finishByChangingCatalog } from "#kernel/catalog/change";
import { originIdsBehind } from "#kernel/catalog/uses";
import type { JobContext } from "#kernel/jobs/context";
import { defineJob } from "#kernel/jobs/define";
import { startJob } from "#kernel/jobs/enqueue";
import type { Stores } from "#kernel/stores";
import { findTarget, writeVersion } from "#library/audiences/write-version";
import { idOfEntry } from "#library/lineage/graph";
import { loadGraph } from "#library/lineage/load";
import { originSchema } from "#shared/audiences";
import { CorralError } from "#shared/errors";
import {
  type LookalikeModel,
  type LookalikeResult,
  type LookalikeSaving,
  lookalikeSavingSchema,
} from "#shared/lookalikes";
import { notice } from "#shared/notices";
import {
  criteriaOf,
  listAudiences,
  type ModelAudiences,
  planAudiences,
  planKnown,
  requireAudiences,
  tagIdsBehind,
} from "./audiences";
import { weighedTagsSchema } from "./features";
import { findLearnedBack, requireModel, toModel } from "./read";
import { findTags, storeBest } from "./score";

const inputSchema = lookalikeSavingSchema.extend({
  expectedVersion: z.int(),
  builtOn: z.array(z.string()),
});

function audiencesOf(catalog: Catalog, { seed, negatives, pool }: LookalikeModel): ModelAudiences {
  const gone = [seed, negatives, pool].find((input) => input && !catalog.findAudience(input.id));
  if (gone) throw new CorralError("audience.notFound", { audience: gone.name });
  return requireAudiences(catalog, { seed: seed.id, negatives: negatives?.id, pool: pool?.id });
}

/** Scores today's candidates, which leave out the seed's present members, and saves the best. */
async function save(
  context: JobContext,
  run: Run,
  input: z.infer<typeof inputSchema>,
): Promise<LookalikeResult> {
  const { catalog, stores } = run;
  const { id: modelId, name, expectedVersion } = input;
  const row = await requireModel(stores, modelId);
  const model = toModel(row);
  const audiences = audiencesOf(catalog, model);
  const weighed = findTags(run, weighedTagsSchema.parse(row.weights));
  const tags = weighed.map(({ tag }) => tag);
  const [fault] = await findLearnedBack(stores, model);
  if (fault) throw new CorralError("lookalike.learnedBack", fault.params);
  const planned = await planAudiences(run, audiences);
  const candidates = run.sets.and([planned.candidates, await planKnown(run, tags)]);
  const [available = 0] = await run.count(candidates);
  const size = Math.min(input.size, available);
  const members =
    size === available
      ? await run.store("members", candidates)
      : await storeBest(run, weighed, { candidates, size }, (fraction) =>
          run.progress(0.9 * fraction, notice("lookalike.scoring")),
        );
  await run.requireComplete(members.users, size);

  const { auc } = model;
  const origin = {
    type: "lookalike" as const,
    modelId,
    auc,
    ...(await criteriaOf(run, audiences)),
  };
  const behind = await findHoldoutsBehind(run, audiences.pool ? [audiences.pool.rule] : []);
  const short =
    size < input.size ? [notice("lookalike.fewCandidates", { size, asked: input.size })] : [];
  return finishByChangingCatalog(context, async (transaction) => {
    await run.requireNoNewErasure(transaction);
    await keepAllocation(transaction, members.allocation, size);
    const written = await writeVersion(transaction, context.actor, {
      name,
      expectedVersion,
      content: { members, origin },
      tagIds: [...tagIdsBehind(catalog, audiences), ...originIdsBehind(catalog, tags)],
      holdoutIds: holdoutsToKeep(behind),
      count: size,
      countedOn: catalog,
    });
    return { ...written, count: size, modelId, auc, warnings: [...model.warnings, ...short] };
  });
}

export const saveLookalikeJob = defineJob({
  kind: "save-lookalike",
  lane: "interactive",
  scope: "audiences:write",
  input: inputSchema,
  run: (context, input) => withRun(context, (run) => save(context, run, input)),
});

/** Only a lookalike is replaced, and only when asked. Any other audience of that name would lose its rule to a slip. */
async function versionToReplace(
  { db }: Stores,
  catalog: Catalog,
  { name, replace }: LookalikeSaving,
): Promise<number> {
  const { existing } = findTarget(catalog, { name });
  if (!existing) return 0;
  const { origin, count } = await db.audienceVersion.findUniqueOrThrow({
    where: { audienceId_number: { audienceId: existing.id, number: existing.version } },
  });
  if (originSchema.nullable().parse(origin)?.type !== "lookalike") {
    throw new CorralError("audience.nameTaken", { name: existing.name });
  }
  if (replace) return existing.version;
  const deliveries = (await loadGraph(db, catalog)).deliveriesFedBy(idOfEntry(existing)).length;
  throw new CorralError("lookalike.exists", {
    name: existing.name,
    count: Number(count),
    deliveries,
  });
}

export async function startSavingLookalike(
  stores: Stores,
  actor: Actor,
  saving: LookalikeSaving,
): Promise<{ jobId: string }> {
  const catalog = await stores.catalog.read();
  const row = await requireModel(stores, saving.id);
  const audiences = listAudiences(audiencesOf(catalog, toModel(row)));
  const own = audiences.find((audience) => audience === catalog.findAudience(saving.name));
  if (own) throw new CorralError("audience.nameTaken", { name: own.name });
  const expectedVersion = await versionToReplace(stores, catalog, saving);
  const builtOn = catalog.tags.flatMap(({ id, key }) => (row.tagIds.includes(id) ? key : []));
  const input = { ...saving, expectedVersion, builtOn };
  return startJob(stores, actor, saveLookalikeJob, input, saving.name);
}
