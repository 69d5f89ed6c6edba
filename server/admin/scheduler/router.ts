import { z } from "zod";
import { procedureWith, router } from "#kernel/procedure/procedure";
import {
  alertSchema,
  backfillSchema,
  lineageSchema,
  runSchema,
  taskReferenceSchema,
  taskSchema,
} from "#shared/tasks";
import { listAlerts } from "./alerts";
import { backfillTask, dismissRuns, runTask } from "./control";
import { readLineage } from "./lineage";
import { listRuns, listTasks } from "./read";

const runCountSchema = z.object({ runs: z.int() });

export const tasksRouter = router({
  list: procedureWith("data:read", "GET /tasks")
    .meta({ summary: "List the tasks, each with what it waits for" })
    .output(z.object({ tasks: z.array(taskSchema) }))
    .query(async ({ ctx }) => ({ tasks: await listTasks(ctx.stores, ctx.actor) })),

  runs: procedureWith("data:read", "GET /tasks/{task}/runs")
    .meta({ summary: "List a task's latest 200 runs" })
    .input(taskReferenceSchema)
    .output(z.object({ runs: z.array(runSchema) }))
    .query(async ({ ctx, input }) => ({ runs: await listRuns(ctx.stores, ctx.actor, input.task) })),

  run: procedureWith("data:write", "POST /tasks/{task}/runs")
    .meta({ summary: "Run a task's last window now, without waiting for its inputs" })
    .input(taskReferenceSchema)
    .output(runCountSchema)
    .mutation(({ ctx, input }) => runTask(ctx.stores, ctx.actor, input.task)),

  dismiss: procedureWith("data:write", "DELETE /tasks/{task}/runs")
    .meta({ summary: "Give up a task's waiting and failed runs" })
    .input(taskReferenceSchema)
    .output(runCountSchema)
    .mutation(({ ctx, input }) => dismissRuns(ctx.stores, ctx.actor, input.task)),

  backfill: procedureWith("data:write", "POST /tasks/{task}/backfills")
    .meta({ summary: "Run a task for each of its windows in a range of days" })
    .input(backfillSchema)
    .output(runCountSchema)
    .mutation(({ ctx, input }) => backfillTask(ctx.stores, ctx.actor, input)),

  lineage: procedureWith("data:read", "GET /lineage")
    .meta({ summary: "Read what is built on what, and its health" })
    .output(lineageSchema)
    .query(({ ctx }) => readLineage(ctx.stores, ctx.actor)),

  alerts: procedureWith("data:read", "GET /alerts")
    .meta({ summary: "List the open alerts, and then the latest 100 that are over" })
    .output(z.object({ alerts: z.array(alertSchema) }))
    .query(async ({ ctx }) => ({ alerts: await listAlerts(ctx.stores, ctx.actor) })),
});
