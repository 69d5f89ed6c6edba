import { router } from "../trpc/procedure";

export const sourcesRouter = router({});
