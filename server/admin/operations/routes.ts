import { sendFile } from "#activation/packages/send-file";
import { recordAudit } from "#kernel/audit/record";
import { defineStreamRoute, type StreamRoute } from "#kernel/procedure/stream-route";
import { requireBackup } from "./backup/stored";
import { MONITORING_TYPE, renderMonitoring } from "./monitoring";

const backupFileRoute = defineStreamRoute({
  method: "GET",
  path: "/backups/{id}/file",
  scope: "backups:write",
  summary: "Download a backup",
  responseType: "application/octet-stream",
  async handle({ stores, actor, request, params }) {
    const { id, key, bytes, sha256, takenAt } = await requireBackup(stores.db, params.id ?? "");
    const name = `corral-${takenAt.replace(/[-:]|\.\d+/g, "")}.tar`;
    return sendFile(stores, request, { key, name, bytes, sha256, lines: 0 }, async () => {
      await recordAudit(stores.db, actor, {
        action: "backup.download",
        subjectType: "job",
        subjectId: id,
        after: { takenAt },
      });
      return undefined;
    });
  },
});

const metricsRoute = defineStreamRoute({
  method: "GET",
  path: "/metrics",
  scope: "monitoring:read",
  summary: "Read metrics, in Prometheus's text format",
  responseType: "text/plain",
  async handle({ stores }) {
    return new Response(await renderMonitoring(stores), {
      headers: { "content-type": MONITORING_TYPE },
    });
  },
});

export const operationRoutes: readonly StreamRoute[] = [backupFileRoute, metricsRoute];
