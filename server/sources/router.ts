import { z } from "zod";
import { startedJobSchema } from "../shared/jobs";
import {
  keyQuerySchema,
  sourceDefinitionSchema,
  sourceListSchema,
  sourceReferenceSchema,
  sourceSchema,
  tableListSchema,
  tableNameSchema,
  tablePreviewSchema,
  tableQuerySchema,
} from "../shared/sources";
import { procedureWith, router } from "../trpc/procedure";
import { listKeys, listTables, previewTable } from "./browse";
import { findHiddenSources, refuseHiddenSource } from "./hidden";
import { startSourceLoad } from "./job";
import { describeSource, findSource, listSources } from "./read";
import { deleteSource, saveSource } from "./save";

export const sourcesRouter = router({
  list: procedureWith("imports:write", {
    method: "GET",
    path: "/sources",
    summary: "List the sources, each with its last load",
  })
    .output(sourceListSchema)
    .query(async ({ ctx }) => {
      const list = await listSources(ctx.stores);
      const hidden = await findHiddenSources(ctx.stores, ctx.actor);
      return { ...list, sources: list.sources.filter(({ id }) => !hidden.has(id)) };
    }),

  get: procedureWith("imports:write", {
    method: "GET",
    path: "/sources/{source}",
    summary: "Read a source and its last load",
  })
    .input(sourceReferenceSchema)
    .output(sourceSchema)
    .query(async ({ ctx, input }) => {
      await refuseHiddenSource(ctx.stores, ctx.actor, input.source);
      return describeSource(ctx.stores.db, await findSource(ctx.stores.db, input.source));
    }),

  create: procedureWith("sources:write", {
    method: "POST",
    path: "/sources",
    summary: "Register a source",
  })
    .input(sourceDefinitionSchema)
    .output(sourceSchema)
    .mutation(({ ctx, input }) => saveSource(ctx.stores, ctx.actor, input)),

  update: procedureWith("sources:write", {
    method: "PUT",
    path: "/sources/{source}",
    summary: "Replace a source's definition",
  })
    .input(sourceReferenceSchema.extend(sourceDefinitionSchema.shape))
    .output(sourceSchema)
    .mutation(async ({ ctx, input: { source, ...definition } }) => {
      await refuseHiddenSource(ctx.stores, ctx.actor, source);
      return saveSource(ctx.stores, ctx.actor, definition, source);
    }),

  delete: procedureWith("sources:write", {
    method: "DELETE",
    path: "/sources/{source}",
    summary: "Remove a source; its tags stay",
  })
    .input(sourceReferenceSchema)
    .output(z.object({ id: z.string() }))
    .mutation(async ({ ctx, input }) => {
      await refuseHiddenSource(ctx.stores, ctx.actor, input.source);
      return deleteSource(ctx.stores, ctx.actor, input.source);
    }),

  load: procedureWith("imports:write", {
    method: "POST",
    path: "/sources/{source}/loads",
    summary: "Start loading a source",
  })
    .input(sourceReferenceSchema)
    .output(startedJobSchema)
    .mutation(async ({ ctx, input }) => {
      await refuseHiddenSource(ctx.stores, ctx.actor, input.source);
      return startSourceLoad(ctx.stores, ctx.actor, input.source);
    }),

  tables: procedureWith("sources:write", {
    method: "GET",
    path: "/warehouse/tables",
    summary: "List the tables of the connected ClickHouse",
  })
    .input(tableQuerySchema)
    .output(tableListSchema)
    .query(({ ctx, input, signal }) => listTables(ctx.stores, input, signal)),

  preview: procedureWith("sources:write", {
    method: "GET",
    path: "/warehouse/tables/{database}/{table}",
    summary: "Read a table's columns and first rows",
  })
    .input(tableNameSchema)
    .output(tablePreviewSchema)
    .query(({ ctx, input, signal }) => previewTable(ctx.stores, input, signal)),

  keys: procedureWith("sources:write", {
    method: "GET",
    path: "/warehouse/tables/{database}/{table}/keys",
    summary:
      "List the tags that a Map column or a long table names, as far as five seconds find them",
  })
    .input(keyQuerySchema)
    .output(z.object({ keys: z.array(z.string()) }))
    .query(({ ctx, input, signal }) => listKeys(ctx.stores, input, signal)),
});
