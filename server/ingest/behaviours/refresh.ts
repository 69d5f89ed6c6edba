// Every refresh starts from the raw events, so late ones and a changed definition need no care of their own.
import { hash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { createAssignments, writeAssignments } from "#engine/layers/assignments";
import { type Workbench, withWorkbench } from "#engine/layers/workbench";
import { compileMembers } from "#engine/rules/compile";
import { SetBuilder } from "#engine/rules/sets";
import type { JobContext } from "#kernel/jobs/context";
import { defineJob } from "#kernel/jobs/define";
import { Overtaken, retryIfOvertaken } from "#kernel/jobs/overtaken";
import { NUMBER_TYPE } from "#platform/warehouse/schema";
import { raw, type Sql, sql } from "#platform/warehouse/sql";
import {
  type BehaviourDefinition,
  behaviourDefinitionSchema,
  dimensionsOf,
  kindOfAggregate,
  startsAtZero,
} from "#shared/behaviours";
import { CorralError } from "#shared/errors";
import { type Notice, notice } from "#shared/notices";
import { BEHAVIOUR_SOURCE } from "#shared/tags";
import { publishLayer } from "../publishing/publish";
import { type BehaviourQuery, planBehaviour } from "./select";

const CODES_PER_STATEMENT = 2 ** 20;
const SCORES = 5;

export async function stampOf(query: BehaviourQuery): Promise<string> {
  return hash("sha256", JSON.stringify(await query.readStamp()), "base64url");
}

/** A score is 1 plus the whole fifths of the users that do worse, so equal figures score alike. */
async function writeScores(bench: Workbench, figures: Sql, isLowBetter: boolean): Promise<void> {
  await bench.run(
    sql`INSERT INTO ${bench.table("assignments")}
      SELECT code, 1, score, key, concat(left(label, length(label) - length(toString(number))), toString(score))
      FROM ${figures} AS figures
      JOIN (
        SELECT key, number, 1 + intDiv(${SCORES} * (sum(users) OVER ranked - users), sum(users) OVER (PARTITION BY key)) AS score
        FROM (SELECT key, number, count() AS users FROM ${figures} GROUP BY key, number)
        WINDOW ranked AS (PARTITION BY key ORDER BY number ${raw(isLowBetter ? "DESC" : "ASC")} ROWS UNBOUNDED PRECEDING)
      ) AS scores USING (key, number)`,
  );
}

async function workOut(
  bench: Workbench,
  definition: BehaviourDefinition,
  query: BehaviourQuery,
): Promise<void> {
  const { warehouse } = bench.stores;
  const { codeEnd, everyone } = bench.catalog.workspace;
  const assignments = await createAssignments(bench);
  const figures = definition.score
    ? await bench.createTable(
        "figures",
        sql`code UInt32, field UInt32, number ${raw(NUMBER_TYPE)}, key String, label String`,
        "code",
      )
    : assignments;
  for (const codes of warehouse.buckets.chunks(codeEnd, CODES_PER_STATEMENT)) {
    bench.progress((0.7 * codes.from) / codeEnd, notice("behaviour.counting"));
    for (const select of await query.selects(codes, bench.options)) {
      await bench.run(
        sql`INSERT INTO ${figures} SELECT code, 1, number, key, label FROM ${warehouse.gathered(select)}`,
      );
    }
    // The zeros are stored too, so that charts of the tag show them.
    if (!startsAtZero(definition) || dimensionsOf(definition).length > 0) continue;
    const members = compileMembers(new SetBuilder(everyone).everyone, warehouse.buckets, codes);
    // A NOT IN would be sent to the shards, and only one of them has the assignments.
    await bench.run(sql`
      INSERT INTO ${assignments} SELECT code, 1, 0, '', '0'
      FROM ${warehouse.gathered(sql`SELECT arrayJoin(bitmapToArray(members)) AS code FROM (${members})`)} AS everyone
      LEFT ANTI JOIN (SELECT code FROM ${assignments} WHERE code >= ${codes.from}) AS counted USING code`);
  }
  if (definition.score) {
    const { aggregate } = definition;
    await writeScores(bench, figures, aggregate.startsWith("daysSince") || aggregate === "meanGap");
  }
}

async function refresh(
  context: JobContext,
  tagId: number,
): Promise<{ users: number; warnings: readonly Notice[] }> {
  const { stores, progress } = context;
  const catalog = await stores.catalog.read();
  const tag = catalog.tags.find(({ id }) => id === tagId);
  const row = await stores.db.behaviour.findUnique({ where: { tagId } });
  if (!tag || !row) throw new CorralError("behaviour.gone");
  const definition = behaviourDefinitionSchema.parse(row.definition);
  const query = planBehaviour(stores.warehouse, catalog, definition);
  const stamp = await stampOf(query);

  return withWorkbench(context, catalog, "segment", async (bench) => {
    await workOut(bench, definition, query);
    progress(0.7, notice("compaction.indexing"));
    const newLayer = await writeAssignments(bench, [
      {
        name: tag.key,
        field: 1,
        kind: kindOfAggregate(definition.aggregate),
        multiple: false,
        caseSensitive: false,
        dimensions: dimensionsOf(definition),
      },
    ]);
    const source = { type: BEHAVIOUR_SOURCE, name: definition.event };
    return publishLayer(context, { newLayer, replace: true, source }, async (transaction) => {
      const current = await transaction.behaviour.findUnique({ where: { tagId } });
      if (!isDeepStrictEqual(current?.definition, row.definition)) throw new Overtaken();
      await transaction.behaviour.update({
        where: { tagId },
        data: { refreshedAt: new Date(), stamp },
      });
      await transaction.tag.update({
        where: { id: tagId },
        data: { startsAtZero: startsAtZero(definition) },
      });
      return { users: newLayer.users, warnings: query.warnings };
    });
  });
}

export const refreshBehaviourJob = defineJob({
  kind: "refresh-behaviour",
  lane: "refresh",
  scope: "tags:write",
  // `key` lets the job be hidden from those who may not see a restricted tag.
  input: z.object({ tagId: z.int(), key: z.string() }),
  run: (context, { tagId }) => retryIfOvertaken(context.stores, () => refresh(context, tagId)),
});
