import { Readable } from "node:stream";
import { z } from "zod";
import { uploadSchema } from "#shared/imports";
import { defineStreamRoute } from "../procedure/stream-route";
import { refuseOversizedUpload, storeUpload } from "./uploads";

export const uploadRoute = defineStreamRoute({
  method: "POST",
  path: "/uploads",
  scope: "imports:write",
  summary: "Upload a file, as the request's body, to preview or import",
  query: z.strictObject({ fileName: z.string().max(500).default("upload.csv") }),
  requestType: "application/octet-stream",
  responseType: "application/json",
  response: uploadSchema,
  async handle({ stores, request, query }) {
    refuseOversizedUpload(Number(request.headers.get("content-length")));
    return Response.json(
      await storeUpload(stores, query.fileName, request.body ?? Readable.from([])),
    );
  },
});
