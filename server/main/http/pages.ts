import { packageRoot } from "#platform/config/package-root";
import type { Address } from "#platform/config/settings";
import type { RequestHandler } from "./listen";

export interface Pages {
  handle: RequestHandler;
  close(): Promise<void>;
}

export async function startPages({ host, port }: Address, dev: boolean): Promise<Pages> {
  // React and Next choose their builds by this when they are first loaded.
  Object.assign(process.env, {
    NODE_ENV: dev ? "development" : "production",
    NEXT_TELEMETRY_DISABLED: "1",
  });
  const { default: next } = await import("next");
  const app = next({ dev, dir: packageRoot, hostname: host, port });
  await app.prepare();
  return { handle: app.getRequestHandler(), close: () => app.close() };
}
