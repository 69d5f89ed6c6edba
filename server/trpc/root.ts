import { accountsRouter } from "../accounts/router";
import { analysesRouter } from "../analyses/router";
import { listsRouter } from "../audiences/lists/router";
import { audiencesRouter } from "../audiences/router";
import { auditRouter } from "../audit/router";
import { behavioursRouter } from "../behaviours/router";
import { canvasRouter } from "../canvas/router";
import { connectionsRouter } from "../connections/router";
import { deliveriesRouter } from "../deliveries/router";
import { estimatesRouter } from "../estimates/router";
import { eventsRouter } from "../events/router";
import { importsRouter } from "../imports/router";
import { jobsRouter } from "../jobs/router";
import { keysRouter } from "../keys/router";
import { liftRouter } from "../lift/router";
import { linksRouter } from "../links/router";
import { lookalikesRouter } from "../lookalikes/router";
import { membershipsRouter } from "../memberships/router";
import { metricsRouter } from "../metrics/router";
import { operationsRouter } from "../operations/router";
import { overlapRouter } from "../overlap/router";
import { packagesRouter } from "../packages/router";
import { presetsRouter } from "../presets/router";
import { privacyRouter } from "../privacy/router";
import { qualityRouter } from "../quality/router";
import { reportsRouter } from "../reports/router";
import { snapshotsRouter } from "../snapshots/router";
import { sourcesRouter } from "../sources/router";
import { tagsRouter } from "../tags/router";
import { tasksRouter } from "../tasks/router";
import { usersRouter } from "../users/router";
import { webhooksRouter } from "../webhooks/router";
import { workspaceRouter } from "../workspace/router";
import { router } from "./procedure";

export const appRouter = router({
  accounts: accountsRouter,
  analyses: analysesRouter,
  audiences: audiencesRouter,
  audit: auditRouter,
  behaviours: behavioursRouter,
  canvas: canvasRouter,
  connections: connectionsRouter,
  deliveries: deliveriesRouter,
  estimates: estimatesRouter,
  events: eventsRouter,
  imports: importsRouter,
  jobs: jobsRouter,
  keys: keysRouter,
  links: linksRouter,
  lists: listsRouter,
  memberships: membershipsRouter,
  metrics: metricsRouter,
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
  tags: tagsRouter,
  tasks: tasksRouter,
  users: usersRouter,
  webhooks: webhooksRouter,
  workspace: workspaceRouter,
});

export type AppRouter = typeof appRouter;
