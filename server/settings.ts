import { randomBytes, randomUUID } from "node:crypto";
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { resolveDataDirectory } from "./data-directory";
import { CorralError } from "./shared/errors";

export interface Settings {
  readonly dataDirectory: string;
  readonly host: string;
  readonly port: number;
  /** The origin that links start with, without a trailing slash. */
  readonly publicUrl: string;
  readonly secret: string;
  readonly adminKey?: string;
  readonly clickhouseUrl?: string;
  readonly clickhouseCluster?: string;
  readonly databaseUrl?: string;
  /** Used only when a workspace is created; afterwards the stored one counts. */
  readonly bucketShift: number;
}

export type Environment = Readonly<Record<string, string | undefined>>;
export type Address = Pick<Settings, "host" | "port">;

function wholeNumber(name: string, given: string | number, min: number, max: number): number {
  const value = Number(given);
  if (!/^\d+$/.test(String(given)) || value < min || value > max) {
    throw new CorralError("settings.notInRange", { name, given, min, max });
  }
  return value;
}

function webOrigin(given: string): string {
  const url = URL.canParse(given) ? new URL(given) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.pathname !== "/") {
    throw new CorralError("settings.badPublicUrl", { given });
  }
  return url.origin;
}

function readOrCreateSecret(dataDirectory: string): string {
  const path = join(dataDirectory, "secret");
  if (!existsSync(path)) {
    const draft = `${path}.${randomUUID()}`;
    writeFileSync(draft, `${randomBytes(32).toString("base64url")}\n`, {
      mode: 0o600,
      flush: true,
    });
    try {
      // Unlike a rename, a link never replaces the secret of a start that got there first.
      linkSync(draft, path);
    } catch (error) {
      if (!existsSync(path)) {
        throw error;
      }
    } finally {
      rmSync(draft);
    }
  }
  return readFileSync(path, "utf8").trim();
}

/** The URL at which this machine reaches a server bound to the address. */
export function localUrl({ host, port }: Address): string {
  const reachable = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host;
  return `http://${reachable.includes(":") ? `[${reachable}]` : reachable}:${port}`;
}

export function readAddress(
  overrides: { host?: string; port?: string | number } = {},
  env: Environment = process.env,
): Address {
  return {
    host: overrides.host || env.CORRAL_HOST || "127.0.0.1",
    port: wholeNumber(
      "--port (CORRAL_PORT)",
      overrides.port ?? (env.CORRAL_PORT || 3000),
      0,
      65_535,
    ),
  };
}

/** Creates the data directory and its secret if need be. An empty variable counts as unset. */
export function readSettings(
  overrides: Partial<Settings> = {},
  env: Environment = process.env,
): Settings {
  const address = readAddress(overrides, env);
  const shift = overrides.bucketShift ?? (env.CORRAL_BUCKET_SHIFT || 20);
  const bucketShift = wholeNumber("CORRAL_BUCKET_SHIFT", shift, 2, 31);
  const publicUrl = webOrigin(overrides.publicUrl || env.CORRAL_PUBLIC_URL || localUrl(address));
  const dataDirectory = resolveDataDirectory(overrides.dataDirectory, env);
  mkdirSync(dataDirectory, { recursive: true, mode: 0o700 });
  return {
    ...address,
    dataDirectory,
    publicUrl,
    bucketShift,
    secret: overrides.secret || env.CORRAL_SECRET || readOrCreateSecret(dataDirectory),
    adminKey: overrides.adminKey || env.CORRAL_ADMIN_KEY || undefined,
    clickhouseUrl: overrides.clickhouseUrl || env.CLICKHOUSE_URL || undefined,
    clickhouseCluster: overrides.clickhouseCluster || env.CLICKHOUSE_CLUSTER || undefined,
    databaseUrl: overrides.databaseUrl || env.DATABASE_URL || undefined,
  };
}
