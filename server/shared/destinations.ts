import { z } from "zod";
import { noticeSchema } from "./notices";
import { printable } from "./text";

/** A text of a platform's own. It comes from the server, so that a new platform needs no change to the pages. */
const wordsSchema = z.object({ en: z.string(), zh: z.string() }).meta({ id: "Words" });
export type Words = z.infer<typeof wordsSchema>;

const settingValueSchema = z.union([z.string(), z.number(), z.boolean()]);

const settingFieldSchema = z.object({
  key: z.string(),
  kind: z.enum(["text", "longText", "number", "boolean", "choice"]),
  label: wordsSchema,
  help: wordsSchema.nullable(),
  choices: z.array(z.object({ value: z.string(), label: wordsSchema })),
  default: settingValueSchema.nullable(),
  isRequired: z.boolean(),
  isSecret: z.boolean().describe("Stored encrypted, and never shown again"),
  isAdvanced: z.boolean(),
});
export type SettingField = z.infer<typeof settingFieldSchema>;

export const platformSchema = z
  .object({
    type: z.string(),
    name: wordsSchema,
    summary: wordsSchema,
    fields: z.array(settingFieldSchema),
    presets: z
      .array(z.string())
      .describe("Those whose outputs it takes. The first is the default."),
    idType: z.string().describe("The default"),
    sends: z.enum(["rows", "files"]),
    isKeyed: z.boolean().describe("Whether tags and further IDs need the user ID to come first"),
    remoteLabel: wordsSchema.describe("What it calls the place that one audience goes to"),
    hasRemotes: z.boolean().describe("Whether an existing one can be chosen"),
  })
  .meta({ id: "Platform" });
export type PlatformInfo = z.infer<typeof platformSchema>;

export const destinationNameSchema = printable(200).trim().min(1);
export const destinationReferenceSchema = z.strictObject({
  destination: destinationNameSchema.describe("A destination's name or ID"),
});

export const destinationSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    type: z.string(),
    needsApproval: z.boolean(),
    settings: z
      .record(z.string(), settingValueSchema)
      .nullable()
      .describe("Without its secrets. Shown only with the scope `destinations:write`."),
    secrets: z.array(z.string()).describe("The keys of the secrets that are set"),
    syncs: z.int(),
    createdBy: z.string(),
    updatedAt: z.iso.datetime(),
  })
  .meta({ id: "Destination" });
export type Destination = z.infer<typeof destinationSchema>;

export const savedDestinationSchema = destinationSchema.extend({
  generated: z
    .record(z.string(), z.string())
    .describe("The secrets that Corral made because none was given. They are shown this once."),
});
export type SavedDestination = z.infer<typeof savedDestinationSchema>;

export const destinationCheckSchema = z.object({
  problem: noticeSchema.nullable().describe("Null if the destination let Corral in"),
});
export type DestinationCheck = z.infer<typeof destinationCheckSchema>;

export const remoteSchema = z.object({
  id: z.string(),
  name: z.string(),
  kind: z.string().optional().describe("The platform's word for the kind of ID that it holds"),
  lifetimeDays: z
    .number()
    .optional()
    .describe("After which a member that is not sent again expires"),
});
/** The audience, list, table or pattern of file names that one sync keeps in step. */
export type Remote = z.infer<typeof remoteSchema>;

export const remoteStatusSchema = z.object({
  state: z.string().optional().describe("In the platform's own words"),
  isTrouble: z.boolean().optional(),
  size: z.object({ low: z.number(), high: z.number() }).optional(),
  matchRate: z.object({ low: z.number(), high: z.number() }).optional().describe("As fractions"),
});
export type RemoteStatus = z.infer<typeof remoteStatusSchema>;
