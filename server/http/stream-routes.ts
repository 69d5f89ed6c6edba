import type { StreamRoute } from "./stream-route";

export const streamRoutes: readonly StreamRoute[] = [];
