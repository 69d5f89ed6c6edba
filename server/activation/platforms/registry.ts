import { google } from "./google/platform";
import { http } from "./http/platform";
import type { Platform } from "./kit/define";
import { klaviyo } from "./klaviyo/platform";
import { meta } from "./meta/platform";
import { mysql } from "./mysql/platform";
import { postgres } from "./postgres/platform";
import { s3 } from "./s3/platform";
import { sftp } from "./sftp/platform";
import { tencent } from "./tencent/platform";

export const PLATFORMS: readonly Platform[] = [
  http,
  google,
  meta,
  klaviyo,
  tencent,
  s3,
  sftp,
  postgres,
  mysql,
];

export function platformOf(type: string): Platform {
  const platform = PLATFORMS.find((candidate) => candidate.type === type);
  if (!platform) throw new Error(`No platform is called ${type}`);
  return platform;
}
