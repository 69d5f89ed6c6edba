import { z } from "zod";
import { ruleContentSchema } from "./rule";

export const hashingSchema = z
  .enum(["none", "md5", "sha256", "md5_sha256"])
  .describe("`md5_sha256` is the SHA-256 of the MD5 in hex");
export type Hashing = z.infer<typeof hashingSchema>;

const headerSchema = z
  .string()
  .regex(/^[\p{L}\p{N}][\p{L}\p{N} _-]{0,59}$/u, "Use letters, digits, spaces, _ and -");

/** A preset takes those that it has a default for. */
export const presetOptionsSchema = z
  .strictObject({
    mostMegabytes: z
      .int()
      .min(1)
      .max(100_000)
      .nullable()
      .describe("Split into files of at most this size"),
    minimum: z.int().min(0).describe("Warn about a package with fewer lines"),
    deviceCase: z.enum(["usual", "upper", "lower"]).describe("`usual` is upper case for IDFA only"),
    idfaCase: z.enum(["upper", "lower"]),
    phoneForm: z
      .enum(["e164", "digits", "national"])
      .describe("+8613800138000, 8613800138000 or 13800138000"),
    deviceHeader: headerSchema,
    userHeader: headerSchema,
  })
  .partial()
  .meta({ id: "PresetOptions" });
export type PresetOptions = z.infer<typeof presetOptionsSchema>;

export const presetSchema = z
  .object({
    key: z.string(),
    name: z.string(),
    extension: z.string(),
    types: z
      .array(
        z.object({
          idType: z.string(),
          hashes: z
            .array(
              z.object({
                hash: hashingSchema,
                label: z.string().describe("The platform's name for it"),
              }),
            )
            .describe("The first is the default"),
        }),
      )
      .nullable()
      .describe("Null if it takes every type, raw or as MD5 or SHA-256"),
    rowTypes: z
      .array(z.string())
      .nullable()
      .describe("The types that may share a row, through `moreIds`. Null if all may."),
    takesColumns: z.boolean(),
    defaults: presetOptionsSchema,
    options: presetOptionsSchema.describe("The defaults, with what an admin has changed"),
    assumed: z
      .array(z.string())
      .describe("The options that the platform publishes no clear rule for"),
    needsConsent: z.boolean(),
    consent: ruleContentSchema.nullable().describe("Shown only with the scope `privacy:write`"),
  })
  .meta({ id: "Preset" });
export type PresetInfo = z.infer<typeof presetSchema>;
