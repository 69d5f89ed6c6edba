import { deliveriesRouter } from "#activation/deliveries/router";
import { destinationsRouter } from "#activation/destinations/router";
import { linksRouter } from "#activation/links/router";
import { packagesRouter } from "#activation/packages/router";
import { presetsRouter } from "#activation/presets/router";
import { snapshotsRouter } from "#activation/snapshots/router";
import { syncsRouter } from "#activation/syncs/router";
import { keysRouter } from "#admin/accounts/keys/router";
import { accountsRouter } from "#admin/accounts/router";
import { operationsRouter } from "#admin/operations/router";
import { privacyRouter } from "#admin/privacy/router";
import { tasksRouter } from "#admin/scheduler/router";
import { workspaceRouter } from "#admin/workspace/router";
import { countsRouter } from "#engine/counts/router";
import { rfmRouter } from "#ingest/behaviours/rfm/router";
import { behavioursRouter } from "#ingest/behaviours/router";
import { connectionsRouter } from "#ingest/connections/router";
import { eventsRouter } from "#ingest/events/router";
import { formulasRouter } from "#ingest/formulas/router";
import { identityRouter } from "#ingest/identity/router";
import { listsRouter } from "#ingest/imports/lists/router";
import { retypeRouter } from "#ingest/imports/retype-router";
import { importsRouter } from "#ingest/imports/router";
import { lookupsRouter } from "#ingest/lookups/router";
import { qualityRouter } from "#ingest/quality/router";
import { sourcesRouter } from "#ingest/sources/router";
import { analysesRouter } from "#insight/event-analyses/router";
import { liftRouter } from "#insight/lift/router";
import { lookalikesRouter } from "#insight/lookalikes/router";
import { metricsRouter } from "#insight/metrics/router";
import { metricTagsRouter } from "#insight/metrics/tags/router";
import { movementRouter } from "#insight/movement/router";
import { overlapRouter } from "#insight/overlap/router";
import { reportsRouter } from "#insight/tgi/api/router";
import { auditRouter } from "#kernel/audit/router";
import { jobsRouter } from "#kernel/jobs/router";
import { mergeRouters, router } from "#kernel/procedure/procedure";
import { webhooksRouter } from "#kernel/webhooks/router";
import { canvasRouter } from "#library/audiences/canvas/router";
import { audiencesRouter } from "#library/audiences/router";
import { prioritiesRouter } from "#library/priorities/router";
import { tagsRouter } from "#library/tags/router";
import { membershipsRouter } from "#library/users/memberships/router";
import { usersRouter } from "#library/users/router";

export const appRouter = router({
  accounts: accountsRouter,
  analyses: analysesRouter,
  audiences: audiencesRouter,
  priorities: prioritiesRouter,
  audit: auditRouter,
  behaviours: behavioursRouter,
  rfm: rfmRouter,
  formulas: formulasRouter,
  metricTags: metricTagsRouter,
  canvas: canvasRouter,
  connections: connectionsRouter,
  deliveries: deliveriesRouter,
  destinations: destinationsRouter,
  estimates: countsRouter,
  events: eventsRouter,
  identity: identityRouter,
  imports: importsRouter,
  jobs: jobsRouter,
  keys: keysRouter,
  links: linksRouter,
  lists: listsRouter,
  lookups: lookupsRouter,
  memberships: membershipsRouter,
  metrics: metricsRouter,
  movement: movementRouter,
  operations: operationsRouter,
  overlap: overlapRouter,
  lookalikes: lookalikesRouter,
  lift: liftRouter,
  packages: packagesRouter,
  presets: presetsRouter,
  privacy: privacyRouter,
  quality: qualityRouter,
  reports: reportsRouter,
  snapshots: snapshotsRouter,
  sources: sourcesRouter,
  syncs: syncsRouter,
  tags: mergeRouters(tagsRouter, retypeRouter),
  tasks: tasksRouter,
  users: usersRouter,
  webhooks: webhooksRouter,
  workspace: workspaceRouter,
});

export type AppRouter = typeof appRouter;
