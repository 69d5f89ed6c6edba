import type { StreamRoute } from "../http/stream-route";

export const operationRoutes: readonly StreamRoute[] = [];
