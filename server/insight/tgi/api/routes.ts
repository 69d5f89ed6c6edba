import { Readable } from "node:stream";
import { z } from "zod";
import { defineStreamRoute } from "#kernel/procedure/stream-route";
import {
  definitionSchema,
  TGI_LIMITS,
  tgiQuerySchema,
  traitSchema,
  viewSchema,
} from "#shared/reports";
import { currentContents, savedContents } from "../export/contents";
import { writeCsv, writeXlsx } from "../export/files";
import type { Contents } from "../export/tables";

const TYPES = {
  csv: "text/csv; charset=utf-8",
  xlsx: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
};

const fileSchema = z.strictObject({
  format: z.enum(["csv", "xlsx"]).default("csv"),
  locale: z.enum(["en", "zh"]).default("en"),
});

const traitTextSchema = z
  .string()
  .transform((text): unknown => {
    try {
      return JSON.parse(text);
    } catch {
      // The trait's schema then refuses it by name.
      return text;
    }
  })
  .pipe(traitSchema);

async function sendFile(
  contents: Contents,
  { format, locale }: z.infer<typeof fileSchema>,
): Promise<Response> {
  const chunks =
    format === "csv" ? writeCsv(contents, locale) : [await writeXlsx(contents, locale)];
  const day = contents.values.dataVersion.countedAt.slice(0, 10);
  return new Response(Readable.toWeb(Readable.from(chunks)) as ReadableStream, {
    headers: {
      "content-type": TYPES[format],
      "content-disposition": `attachment; filename="tgi-${day}.${format}"`,
    },
  });
}

export const tgiExportRoute = defineStreamRoute({
  method: "GET",
  path: "/tgi/export",
  scope: "reports:read",
  summary: "Download a TGI report on the current data, as CSV or XLSX",
  query: tgiQuerySchema.extend({
    ...fileSchema.shape,
    cross: definitionSchema.shape.cross,
    within: z.array(traitTextSchema).max(TGI_LIMITS.traits).optional().describe("Traits as JSON"),
  }),
  responseType: "application/octet-stream",
  handle: async ({ stores, request, query }) =>
    sendFile(await currentContents(stores, query, request.signal), query),
});

export const reportExportRoute = defineStreamRoute({
  method: "GET",
  path: "/reports/{id}/export",
  scope: "reports:read",
  summary: "Download a saved report, as CSV or XLSX",
  query: viewSchema.extend({
    ...fileSchema.shape,
    against: z.string().optional().describe("The ID of an earlier run to compare with"),
  }),
  responseType: "application/octet-stream",
  handle: async ({ stores, params, query }) =>
    sendFile(await savedContents(stores, params.id ?? "", query), query),
});
