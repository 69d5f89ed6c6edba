import { z } from "zod";
import { recordAudit } from "#kernel/audit/record";
import { defineStreamRoute } from "#kernel/procedure/stream-route";
import { toStorableText } from "#platform/db/json";
import { CorralError } from "#shared/errors";
import { formatSchema } from "#shared/packages";
import { storedFilesSchema } from "../packages/files/store";
import { isServable } from "../packages/read";
import { sendFile, withoutRange } from "../packages/send-file";
import { findServed } from "../packages/trim/current";
import { notHidden, requireContents } from "../snapshots/access";

export const packageFileRoute = defineStreamRoute({
  method: "GET",
  path: "/packages/{id}/file",
  scope: "packages:write",
  summary: "Download a package's file",
  query: z.strictObject({
    part: z.int().min(1).optional().describe("From 1; needed if there are several files"),
  }),
  responseType: "application/octet-stream",
  async handle({ stores, actor, request, params, query }) {
    const catalog = await stores.catalog.read();
    const row = await stores.db.package.findFirst({
      where: { id: toStorableText(params.id ?? ""), ...notHidden(catalog) },
    });
    if (!row) throw new CorralError("package.notFound");
    const format = formatSchema.parse(row.format);
    await requireContents(stores, actor, format);
    if (!isServable(row, catalog.workspace.erasures)) {
      throw new CorralError(
        row.expiredAt ? "package.expired" : row.builtAt ? "package.stale" : "package.notReady",
      );
    }
    const files = storedFilesSchema.parse((await findServed(stores, row.id)).files);
    const file =
      query.part === undefined && files.length > 1 ? undefined : files[(query.part ?? 1) - 1];
    if (!file) throw new CorralError("package.whichPart", { parts: files.length });

    // An opt-out changes the file at this address, so a range must say which one it continues.
    const asked = request.headers.has("if-range") ? request : withoutRange(request);

    const { id, audienceId, audienceName } = row;
    const { preset, idType, hash, moreIds } = format;
    return sendFile(stores, asked, file, async () => {
      await stores.db.package.updateMany({
        where: { id, takenAt: null },
        data: { takenAt: new Date() },
      });
      await recordAudit(stores.db, actor, {
        action: "package.download",
        subjectId: id,
        after: { audienceId, audienceName, preset, idType, hash, moreIds },
      });
      return undefined;
    });
  },
});
