import { listUploadRoute, unmatchedRoute } from "../audiences/lists/routes";
import { rejectedRowsRoute } from "../imports/rejected-route";
import { operationRoutes } from "../operations/routes";
import { packageFileRoute } from "../packages/routes";
import { ledgerRoute } from "../privacy/ledger/route";
import { privacyUploadRoute } from "../privacy/routes";
import { reportExportRoute, tgiExportRoute } from "../reports/routes";
import { uploadRoute } from "../uploads/routes";
import type { StreamRoute } from "./stream-route";

export const streamRoutes: readonly StreamRoute[] = [
  uploadRoute,
  rejectedRowsRoute,
  tgiExportRoute,
  reportExportRoute,
  packageFileRoute,
  listUploadRoute,
  unmatchedRoute,
  privacyUploadRoute,
  ledgerRoute,
  ...operationRoutes,
];
