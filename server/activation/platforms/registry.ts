import { google } from "./google/platform";
import { http } from "./http/platform";
import type { Platform } from "./kit/define";
import { klaviyo } from "./klaviyo/platform";
import { meta } from "./meta/platform";
import { tencent } from "./tencent/platform";

export const PLATFORMS: readonly Platform[] = [http, google, meta, klaviyo, tencent];

export function platformOf(type: string): Platform {
  const platform = PLATFORMS.find((candidate) => candidate.type === type);
  if (!platform) throw new Error(`No platform is called ${type}`);
  return platform;
}
