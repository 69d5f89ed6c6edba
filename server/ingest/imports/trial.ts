// Reads a whole file as an import would, and stops before the first user is given a code.

import { writingRows } from "#engine/layers/table";
import { type Workbench, withWorkbench } from "#engine/layers/workbench";
import { isMember } from "#engine/rules/membership";
import type { JobContext } from "#kernel/jobs/context";
import { defineJob } from "#kernel/jobs/define";
import { refuseIfTagInRules } from "#library/lineage/refusals";
import { join, sql } from "#platform/warehouse/sql";
import { type ImportTrial, type UserImport, userImportSchema } from "#shared/imports";
import type { Notice } from "#shared/notices";
import { notice } from "#shared/notices";
import { checkDimensions } from "../publishing/compatible";
import { Coder } from "./codes";
import { judgeStaged } from "./load-staged";
import { keepingUnmatched } from "./match-report";
import { isPooled } from "./pool";
import { keepRejectedRows } from "./rejections";
import { checkNumbering } from "./row-ids";
import { openUsers } from "./users-file";
import { ordinalsOf, type SettledTag } from "./values";

/** The dictionary also has IDs that were never published, so a code alone does not make a user known. */
async function countKnownUsers(bench: Workbench, coder: Coder): Promise<number> {
  const { warehouse } = bench.stores;
  await coder.findKnownUsers();
  const known = await bench.createEverywhere("known", sql`code UInt32`);
  await bench.run(sql`INSERT INTO ${known} SELECT code FROM ${bench.table("codes")}`);
  await bench.share(known);
  const members = sql`${known} WHERE ${isMember(bench.sets.named, warehouse.buckets)}`;
  return warehouse.countOnEveryShard(members, bench.options);
}

async function countHolders(
  bench: Workbench,
  tags: readonly SettledTag[],
  rows: number,
  hasRepeats: boolean,
): Promise<number[]> {
  if (tags.length === 0) return [];
  const skipped = bench.table("skipped");
  const isLast = sql`row NOT IN (SELECT row FROM ${skipped})`;
  const counts = tags.map((tag) => {
    const ordinals = ordinalsOf(bench, tag);
    if (tag.separator === undefined) return sql`countIf(${ordinals} != 0 AND ${isLast})`;
    return hasRepeats && isPooled(tag)
      ? sql`uniqExactIf(hash, notEmpty(${ordinals}))`
      : sql`countIf(notEmpty(${ordinals}) AND ${isLast})`;
  });
  const { holders } = await bench.stores.warehouse.home.row<{ holders: number[] }>(
    sql`SELECT [${join(counts)}] AS holders FROM ${bench.table("staged")}
      WHERE row <= ${rows} AND row NOT IN (SELECT row FROM ${skipped} WHERE reason != 'superseded')`,
    bench.with(writingRows(tags.length)),
  );
  return holders;
}

async function tryImport(context: JobContext, input: UserImport): Promise<ImportTrial> {
  const { stores, signal, jobId } = context;
  const catalog = await stores.catalog.read();
  const opened = await openUsers(stores, catalog, input, { signal, isThorough: true });

  // The steps up to here are the first half of an import.
  const halved = {
    ...context,
    progress: (share: number, step: Notice) => context.progress(2 * share, step),
  };
  return withWorkbench(halved, catalog, "scratch", async (bench) => {
    const { plan, rows, options, shapes } = await opened.stage(bench);
    await checkNumbering(bench, { plan, rows, options }, input);
    const judged = await judgeStaged(bench, plan, rows, options);
    bench.progress(0.42, notice("import.findingUsers"));
    const coder = new Coder(bench, rows);
    const repeats = await coder.supersedeRepeats();
    const users = judged.accepted - repeats.rows;
    const known = await countKnownUsers(bench, coder);
    const holders = await countHolders(bench, judged.tags, rows, repeats.rows > 0);

    const warnings = [
      ...judged.warnings,
      ...(repeats.rows > 0 ? [notice("import.repeatedUsers", repeats)] : []),
    ];
    const tags = judged.tags.flatMap((tag, index) => {
      const { name, kind, existing } = tag;
      if (holders[index] === 0 && plan.tags[index]?.kind === undefined) {
        warnings.push(notice("import.blankColumn", { column: name }));
        return [];
      }
      if (existing && existing.kind !== kind) refuseIfTagInRules(catalog, existing, "tag.inUse");
      const dimensions = shapes?.get(tag.field)?.dimensions ?? [];
      if (existing) checkDimensions(catalog, existing, dimensions, input.replace);
      return {
        key: existing?.key ?? name,
        kind,
        created: !existing,
        users: holders[index] ?? 0,
        ...(dimensions.length > 0 && { dimensions }),
      };
    });
    const rejectedFile = await judged.storeRejected();
    try {
      return await keepingUnmatched(judged.report, (keep) =>
        context.finish(async (transaction) => {
          await keep(transaction);
          if (rejectedFile) await keepRejectedRows(transaction, jobId, rejectedFile);
          return {
            rows: judged.rows,
            users,
            newUsers: users - known,
            rejected: judged.rejected,
            ...judged.report?.figures,
            warnings,
            tags,
          };
        }),
      );
    } catch (error) {
      if (rejectedFile) await stores.files.remove(rejectedFile.key);
      throw error;
    }
  });
}

export const previewImportJob = defineJob({
  kind: "preview-import",
  lane: "bulk",
  scope: "imports:write",
  input: userImportSchema,
  run: tryImport,
});
