import { router } from "../trpc/procedure";

export const operationsRouter = router({});
