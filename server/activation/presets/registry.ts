import { CorralError } from "#shared/errors";
import type { Preset } from "./define";
import { google } from "./google";
import { klaviyo } from "./klaviyo";
import { meta } from "./meta";
import { oceanengine } from "./oceanengine";
import { tencent } from "./tencent";
import { tiktok } from "./tiktok";

const general = { defaults: {}, assumed: [] };

export const PRESETS: readonly Preset[] = [
  {
    ...general,
    key: "text",
    name: "Plain text",
    container: { kind: "lines", extension: "txt" },
    defaults: { mostMegabytes: null },
  },
  { ...general, key: "csv", name: "CSV", container: { kind: "table", extension: "csv" } },
  {
    ...general,
    key: "parquet",
    name: "Parquet",
    container: { kind: "table", extension: "parquet" },
  },
  google,
  meta,
  tiktok,
  tencent,
  oceanengine,
  klaviyo,
];

export function requirePreset(key: string): Preset {
  const preset = PRESETS.find((candidate) => candidate.key === key.toLowerCase());
  if (!preset) {
    const known = PRESETS.map((candidate) => candidate.key).join(", ");
    throw new CorralError("preset.unknown", { preset: key, known });
  }
  return preset;
}
