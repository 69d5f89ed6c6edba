import { z } from "zod";
import { userEventSchema } from "./events";
import { pastValuesSchema } from "./history";
import { USER_ID_TYPE } from "./identifiers";
import { idReadingSchema } from "./imports";
import { noticeSchema } from "./notices";
import { userProfileSchema } from "./users";

export const MOST_IDS_IN_REQUEST = 100_000;
const LONGEST_PASTED_LINE = 500_000;
export const MOST_IDS_ERASED = 1_000_000;

/** A list of IDs in an upload, read as a fixed list's is. */
export const idFileSchema = idReadingSchema.extend({
  id: z.string().max(1000).optional().describe("The column of IDs, in a file with a header"),
});

export const idSourceSchema = idFileSchema.partial({ uploadId: true }).extend({
  ids: z
    .array(z.string().max(LONGEST_PASTED_LINE))
    .min(1)
    .max(MOST_IDS_IN_REQUEST)
    .optional()
    .describe("Give these or `uploadId`. Each is read as a pasted line, and may hold several IDs."),
});
export type IdSource = z.infer<typeof idSourceSchema>;

export const suppressionChoicesSchema = z.strictObject({
  action: z.enum(["add", "remove"]).default("add"),
  idType: z.string().max(100).default(USER_ID_TYPE),
  country: z.string().length(2).optional().describe("For phone numbers without a country code"),
  note: z.string().trim().max(200).default(""),
});

export const suppressionRequestSchema = idSourceSchema.extend(suppressionChoicesSchema.shape);
export type SuppressionRequest = z.infer<typeof suppressionRequestSchema>;

/** The result of a `suppress` job. */
export const suppressionResultSchema = z.object({
  entries: z.int(),
  matched: z.int().describe("The users whom these entries match"),
  suppressed: z.int().describe("All the users on the list afterwards"),
  warnings: z.array(noticeSchema),
});
export type SuppressionResult = z.infer<typeof suppressionResultSchema>;

const suppressionChangeSchema = z.object({
  id: z.int(),
  action: z.enum(["add", "remove"]),
  idType: z.string(),
  note: z.string(),
  entries: z.int(),
  matched: z.int().nullable().describe("The users whom they matched then, if that was counted"),
  createdBy: z.string(),
  createdAt: z.iso.datetime(),
});

export const suppressionQuestionSchema = suppressionChoicesSchema
  .pick({ idType: true, country: true })
  .extend({ id: z.string().trim().min(1).max(512) });
export type SuppressionQuestion = z.infer<typeof suppressionQuestionSchema>;

export const suppressionCheckSchema = z.object({
  listed: z.boolean().describe("Whether the ID itself is on the list"),
  users: z.int().describe("Those who have the ID, or are suppressed for having had it"),
  suppressed: z.int().describe("Those of them who are suppressed, by this ID or another"),
  changes: z.array(suppressionChangeSchema).describe("The additions that list it or them"),
});
export type SuppressionCheck = z.infer<typeof suppressionCheckSchema>;

export const suppressionListSchema = z.object({
  suppressed: z.int().describe("The users on the list now"),
  changes: z.array(suppressionChangeSchema),
  total: z.int(),
});
export type SuppressionList = z.infer<typeof suppressionListSchema>;

/** The result of an `erase` job. */
export const erasureResultSchema = z.object({
  entries: z.int().describe("Different IDs. None of them can be imported from now on."),
  erased: z.int().describe("Those that were users"),
  rebuilt: z.int().describe("Packages whose files were written again"),
  purgeJobId: z.string().describe("The job that removes their rows"),
  warnings: z.array(noticeSchema),
});
export type ErasureResult = z.infer<typeof erasureResultSchema>;

export const erasureListSchema = z.object({
  erasures: z.array(
    z.object({
      number: z.int(),
      entries: z.int(),
      erased: z.int(),
      purged: z.boolean().describe("Whether the rows are gone, and not just hidden"),
      unconfirmed: z
        .array(z.object({ syncId: z.string(), destination: z.string(), remote: z.string() }))
        .describe("The destinations that have yet to confirm that they have removed the users"),
      createdBy: z.string(),
      createdAt: z.iso.datetime(),
    }),
  ),
  total: z.int(),
});
export type ErasureList = z.infer<typeof erasureListSchema>;

export const userExportSchema = userProfileSchema.extend({
  exportedAt: z.iso.datetime(),
  suppressed: z.boolean(),
  anonymousIds: z.array(z.string()),
  pastValues: z.array(pastValuesSchema).describe("From the tags that keep a history"),
  events: z.array(userEventSchema),
  features: z.array(z.object({ metric: z.string(), values: z.record(z.string(), z.unknown()) })),
  deliveries: z.array(
    z.object({ name: z.string(), arm: z.string().nullable(), enteredAt: z.iso.datetime() }),
  ),
  packages: z
    .array(
      z.object({
        id: z.string(),
        audienceName: z.string().nullable(),
        preset: z.string().nullable(),
        createdAt: z.iso.datetime(),
      }),
    )
    .describe("Those that held one of the user's IDs in the last year"),
});
export type UserExport = z.infer<typeof userExportSchema>;
