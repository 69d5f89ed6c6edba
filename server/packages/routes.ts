import { recordAudit } from "../audit/record";
import { requireScope } from "../auth/actor";
import { toStorableText } from "../db/json";
import { defineStreamRoute } from "../http/stream-route";
import { CorralError } from "../shared/errors";
import { scopesToExport } from "./access";
import { visiblePackages } from "./read";
import { sendFile } from "./serve-link";

export const packageFileRoute = defineStreamRoute({
  method: "GET",
  path: "/packages/{id}/file",
  scope: "packages:write",
  summary: "Download a package",
  responseType: "text/plain",
  async handle({ stores, actor, request, params }) {
    const row = await stores.db.package.findFirst({
      where: {
        id: toStorableText(params.id ?? ""),
        ...visiblePackages(await stores.catalog.read()),
      },
    });
    if (!row) throw new CorralError("package.notFound");
    for (const scope of scopesToExport(row)) requireScope(actor, scope);
    await recordAudit(stores.db, actor, {
      action: "package.download",
      subjectType: "package",
      subjectId: row.id,
      after: { audienceName: row.audienceName, idType: row.idType, hash: row.hash },
    });
    return sendFile(stores, request, row);
  },
});
