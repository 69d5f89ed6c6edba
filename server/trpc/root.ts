import { jobsRouter } from "../jobs/router";
import { keysRouter } from "../keys/router";
import { router } from "./procedure";

export const appRouter = router({
  jobs: jobsRouter,
  keys: keysRouter,
});

export type AppRouter = typeof appRouter;
