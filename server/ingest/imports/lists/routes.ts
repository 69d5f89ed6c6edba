import { Readable } from "node:stream";
import { invalidRequest } from "#kernel/procedure/failure";
import { defineStreamRoute } from "#kernel/procedure/stream-route";
import { uploadRoute } from "#kernel/uploads/routes";
import { versionReferenceSchema } from "#shared/audiences";
import { readUnmatched } from "./unmatched";

/** Those who make audiences may upload a list without being allowed to import users. */
export const listUploadRoute = defineStreamRoute({
  ...uploadRoute,
  path: "/lists/uploads",
  scope: "audiences:write",
  summary: "Upload a list of IDs, as the request's body",
});

export const unmatchedRoute = defineStreamRoute({
  method: "GET",
  path: "/audiences/{audience}/versions/{version}/unmatched",
  scope: "audiences:write",
  summary: "Download the entries of a list that matched no user",
  responseType: "text/csv",
  async handle({ stores, actor, params }) {
    const { data, error } = versionReferenceSchema.safeParse({
      ...params,
      version: Number(params.version),
    });
    if (error) throw invalidRequest(error);
    const file = await readUnmatched(stores, actor, data.audience, data.version);
    return new Response(Readable.toWeb(file) as ReadableStream, {
      headers: {
        "content-type": "text/csv; charset=utf-8",
        "content-disposition": 'attachment; filename="unmatched.csv"',
      },
    });
  },
});
