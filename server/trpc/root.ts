import { audiencesRouter } from "../audiences/router";
import { canvasRouter } from "../canvas/router";
import { jobsRouter } from "../jobs/router";
import { keysRouter } from "../keys/router";
import { router } from "./procedure";

export const appRouter = router({
  audiences: audiencesRouter,
  canvas: canvasRouter,
  jobs: jobsRouter,
  keys: keysRouter,
});

export type AppRouter = typeof appRouter;
