import { packageFileRoute } from "#activation/links/package-file-route";
import { operationRoutes } from "#admin/operations/routes";
import { ledgerRoute, privacyUploadRoute } from "#admin/privacy/routes";
import { listUploadRoute, unmatchedRoute } from "#ingest/imports/lists/routes";
import { rejectedRowsRoute, unmatchedRowsRoute } from "#ingest/imports/rejected-route";
import { reportExportRoute, tgiExportRoute } from "#insight/tgi/api/routes";
import type { StreamRoute } from "#kernel/procedure/stream-route";
import { uploadRoute } from "#kernel/uploads/routes";

export const streamRoutes: readonly StreamRoute[] = [
  uploadRoute,
  rejectedRowsRoute,
  unmatchedRowsRoute,
  tgiExportRoute,
  reportExportRoute,
  packageFileRoute,
  listUploadRoute,
  unmatchedRoute,
  privacyUploadRoute,
  ledgerRoute,
  ...operationRoutes,
];
