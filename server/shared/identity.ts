import { z } from "zod";
import { idReadingSchema } from "./imports";
import { noticeSchema } from "./notices";
import { LONGEST_ID } from "./users";

export const IDENTITY_LIMITS = {
  pairsInRequest: 1000,
  pairsInFile: 10_000_000,
  largestGroup: 1000,
  /** Blocked values, and pairs of different people, each. */
  exceptions: 10_000,
  groupsShown: 10,
  heldBackShown: 100,
} as const;

/** It runs the rule, and combines a tag's values again when the way of doing so has changed. */
export const IDENTITY_TASK = {
  id: "identity:rule",
  kind: "identity",
  name: "Merging users",
} as const;

const idSchema = z.string().min(1).max(LONGEST_ID);
const typesSchema = z.array(z.string().min(1).max(200)).max(20);
const sizeSchema = z.int().min(2).max(IDENTITY_LIMITS.largestGroup);

export const identitySettingsSchema = z
  .strictObject({
    by: typesSchema.describe(
      "The identifier types by which users are merged after every load and `identify`. Empty turns that off.",
    ),
    mostSharing: sizeSchema.describe("A value that more IDs than this share joins nobody"),
    largestGroup: sizeSchema.describe("No merge makes one user of more IDs than this"),
  })
  .meta({ id: "IdentitySettings" });
export type IdentitySettings = z.infer<typeof identitySettingsSchema>;

export const mergeRequestSchema = idReadingSchema.partial({ uploadId: true }).extend({
  pairs: z
    .array(z.strictObject({ from: idSchema, into: idSchema }))
    .min(1)
    .max(IDENTITY_LIMITS.pairsInRequest)
    .optional()
    .describe("In place of an upload with the columns `from` and `into`"),
  by: typesSchema
    .min(1)
    .optional()
    .describe("In place of pairs: merge the users who share an identifier of these types"),
  keepUndone: z
    .boolean()
    .optional()
    .describe(
      "For `by`: leave apart those whom an undo or a split has parted, as the rule that runs by itself does",
    ),
  dryRun: z.boolean().default(false).describe("Only report what would change"),
  override: z.boolean().optional().describe("Publish whatever the quality rules find"),
});
export type MergeRequest = z.infer<typeof mergeRequestSchema>;

const refreshesSchema = z
  .array(z.string())
  .describe("The jobs that it has started to work the behaviour tags out again");

export const mergeResultSchema = z.object({
  id: z.string().nullable().describe("Null for a dry run, and if nobody was merged"),
  merged: z.int().describe("Users who ceased to be separate"),
  groups: z.int().describe("The users that they are now part of"),
  usersBefore: z.int(),
  usersAfter: z.int(),
  heldBack: z.int().describe("Values and groups that the guard kept from joining anybody"),
  rows: z.int().describe("Of the pairs"),
  rejected: z.int(),
  refreshJobIds: refreshesSchema,
  warnings: z.array(noticeSchema),
});
export type MergeResult = z.infer<typeof mergeResultSchema>;

export const undoResultSchema = z.object({
  restored: z.int().describe("Users who are separate again"),
  refreshJobIds: refreshesSchema,
  warnings: z.array(noticeSchema),
});
export type UndoResult = z.infer<typeof undoResultSchema>;

const sharedValueSchema = z.object({ type: z.string(), value: z.string() });

const groupSchema = z.object({
  size: z.int(),
  ids: z.array(z.string()).describe("Up to 20, the surviving one first"),
  values: z.array(sharedValueSchema).describe("Up to 20 of those that join them"),
});

export const mergeReportSchema = z
  .object({
    createdAt: z.iso.datetime(),
    by: z.array(z.string()).describe("Empty for pairs"),
    result: mergeResultSchema,
    sizes: z
      .array(z.object({ size: z.int(), groups: z.int() }))
      .describe("How many of the resulting users are made of how many IDs"),
    largest: z.array(groupSchema),
    heldValues: z
      .array(
        sharedValueSchema.extend({
          users: z.int(),
          reason: z.enum(["blocked", "placeholder", "common"]),
        }),
      )
      .describe(`The ${IDENTITY_LIMITS.heldBackShown} most shared`),
    heldGroups: z.array(
      groupSchema.extend({ reason: z.enum(["tooLarge", "different", "undone"]) }),
    ),
    disagreements: z
      .array(z.object({ key: z.string(), name: z.string(), groups: z.int() }))
      .describe("In a dry run: the tags of single values on which a group's IDs differ"),
    audiences: z
      .array(
        z.object({ id: z.string(), name: z.string(), before: z.int(), after: z.int().nullable() }),
      )
      .describe(
        "In a dry run: the saved audiences whose size would change. `after` is null for one on a behaviour, formula or metric tag, which only a real merge works out again.",
      ),
    masked: z.boolean().describe("Identifiers are masked without the scope `identifiers:read`"),
  })
  .meta({ id: "MergeReport" });
export type MergeReport = z.infer<typeof mergeReportSchema>;

export const mergeKindSchema = z.enum(["pairs", "rule", "automatic", "split"]);

const mergeSchema = z
  .object({
    id: z.string(),
    kind: mergeKindSchema,
    by: z.array(z.string()),
    fileName: z.string().nullable(),
    jobId: z.string().nullable().describe("Its report goes by this, for as long as that is kept"),
    users: z.int().describe("Those who ceased to be separate, or for a split became so"),
    createdAt: z.iso.datetime(),
    createdBy: z.string(),
    undoneAt: z.iso.datetime().nullable(),
    undoneBy: z.string().nullable(),
  })
  .meta({ id: "Merge" });
export type Merge = z.infer<typeof mergeSchema>;

export const mergeQuerySchema = z.strictObject({
  limit: z.int().min(1).max(200).default(50),
  offset: z.int().min(0).max(1_000_000_000).default(0),
});
export const mergeListSchema = z.object({ merges: z.array(mergeSchema), total: z.int() });
export type MergeList = z.infer<typeof mergeListSchema>;

const noteSchema = z.string().trim().max(500).default("");

export const blockingSchema = z.strictObject({
  type: z.string().min(1).max(200),
  value: idSchema.describe("Raw, or its MD5 or SHA-256 in hex"),
  note: noteSchema,
});
export type Blocking = z.infer<typeof blockingSchema>;

export const differentUsersSchema = z.strictObject({
  ids: z.array(idSchema).length(2),
  note: noteSchema,
});
export type DifferentUsers = z.infer<typeof differentUsersSchema>;

const exceptionSchema = z.object({
  id: z.int(),
  note: z.string(),
  createdAt: z.iso.datetime(),
  createdBy: z.string(),
});

export const identitySchema = z
  .object({
    settings: identitySettingsSchema,
    users: z.int(),
    absorbed: z.int().describe("IDs that are part of another ID's user"),
    groups: z.int().describe("Users who are made of several IDs"),
    blocked: z.array(
      exceptionSchema.extend({
        type: z.string(),
        hint: z.string().describe("The value, masked. Only its digests are kept."),
      }),
    ),
    different: z.array(exceptionSchema.extend({ ids: z.array(z.string()) })),
    latestRuleJobId: z
      .string()
      .nullable()
      .describe("The last run or dry run of a rule, whose report has the duplicates that remain"),
  })
  .meta({ id: "Identity" });
export type Identity = z.infer<typeof identitySchema>;
