import { accountsRouter } from "../accounts/router";
import { listsRouter } from "../audiences/lists/router";
import { audiencesRouter } from "../audiences/router";
import { auditRouter } from "../audit/router";
import { canvasRouter } from "../canvas/router";
import { estimatesRouter } from "../estimates/router";
import { importsRouter } from "../imports/router";
import { jobsRouter } from "../jobs/router";
import { keysRouter } from "../keys/router";
import { packagesRouter } from "../packages/router";
import { reportsRouter } from "../reports/router";
import { sourcesRouter } from "../sources/router";
import { tagsRouter } from "../tags/router";
import { usersRouter } from "../users/router";
import { workspaceRouter } from "../workspace/router";
import { router } from "./procedure";

export const appRouter = router({
  accounts: accountsRouter,
  audiences: audiencesRouter,
  audit: auditRouter,
  canvas: canvasRouter,
  jobs: jobsRouter,
  keys: keysRouter,
  lists: listsRouter,
  estimates: estimatesRouter,
  imports: importsRouter,
  packages: packagesRouter,
  reports: reportsRouter,
  sources: sourcesRouter,
  tags: tagsRouter,
  users: usersRouter,
  workspace: workspaceRouter,
});

export type AppRouter = typeof appRouter;
