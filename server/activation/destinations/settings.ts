// A platform lists its settings once. The API's schema, the form and the split into secrets come from that list.

import { mapValues, pickBy } from "es-toolkit";
import { z } from "zod";
import type { Destination as DestinationRow } from "#platform/db/generated/client";
import type { PlatformInfo, SettingField } from "#shared/destinations";
import { CorralError } from "#shared/errors";
import { type Field, isKeyed, type Platform } from "../platforms/kit/define";
import { PLATFORMS, platformOf } from "../platforms/registry";

export type Values = Record<string, string | number | boolean>;

/** A secret that is left out stays as it is, and null clears it. */
export type GivenSettings = { type: string } & Record<string, Values[string] | null | undefined>;

function givenSchemaOf({ type, fields }: Platform): z.ZodObject {
  const shape = mapValues(fields, ({ schema, isSecret, label }) =>
    isSecret
      ? schema.nullish().describe(`${label.en}. Never shown again.`)
      : schema.describe(label.en),
  );
  return z.strictObject({ type: z.literal(type), ...shape });
}

export const givenSettingsSchema = z
  .discriminatedUnion("type", PLATFORMS.map(givenSchemaOf) as [z.ZodObject])
  .meta({ id: "DestinationSettings" }) as unknown as z.ZodType<GivenSettings, GivenSettings>;

/** Refuses settings that lack a secret which the platform needs. */
export function requireComplete({ fields }: Platform, settings: Values): void {
  const missing = Object.entries(fields).find(
    ([key, { schema }]) => !(key in settings) && !schema.safeParse(undefined).success,
  );
  if (missing)
    throw new CorralError("request.invalid", { reason: `settings.${missing[0]}: Required` });
}

export function pickSettings(
  { fields }: Platform,
  settings: Readonly<Record<string, unknown>>,
  isWanted: (field: Field) => boolean | undefined,
): Values {
  return pickBy(settings, (value, key) => {
    const field = fields[key];
    return field !== undefined && value !== undefined && value !== null && !!isWanted(field);
  }) as Values;
}

/** Those of a destination's stored settings that are of the wanted fields. */
export function storedSettings(
  { type, settings }: Pick<DestinationRow, "type" | "settings">,
  isWanted: (field: Field) => boolean | undefined,
): Values {
  return pickSettings(platformOf(type), settings as Values, isWanted);
}

/** Equal for two destinations of one type that lead to the same place. */
export function placeOf(row: Pick<DestinationRow, "type" | "settings">): Values {
  return storedSettings(row, ({ isPlace }) => isPlace);
}

function kindOf({ schema, choices, isLong }: Field): SettingField["kind"] {
  if (choices) return "choice";
  const { type } = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  if (type === "boolean") return "boolean";
  if (type === "number" || type === "integer") return "number";
  return isLong ? "longText" : "text";
}

function describeField(key: string, field: Field): SettingField {
  const { schema, label, help = null, choices = {}, isSecret = false, isAdvanced = false } = field;
  const leftOut = schema.safeParse(undefined);
  return {
    key,
    kind: kindOf(field),
    label,
    help,
    choices: Object.entries(choices).map(([value, words]) => ({ value, label: words })),
    default: (leftOut.data as SettingField["default"]) ?? null,
    isRequired: !leftOut.success,
    isSecret,
    isAdvanced,
  };
}

export function describePlatform(platform: Platform): PlatformInfo {
  const { type, name, summary, fields, presets, idType, sending, remoteLabel, remotes } = platform;
  return {
    type,
    name,
    summary,
    fields: Object.entries(fields).map(([key, field]) => describeField(key, field)),
    presets: [...presets],
    idType,
    sends: sending.kind,
    isKeyed: isKeyed(platform),
    remoteLabel,
    hasRemotes: remotes !== undefined,
  };
}
