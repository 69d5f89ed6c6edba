import { z } from "zod";
import { USER_ID_TYPE } from "./identifiers";
import { noticeSchema } from "./notices";
import { hashingSchema, presetOptionsSchema } from "./presets";
import type { Scope } from "./scopes";

export const MOST_COLUMNS = 100;
export const MOST_EXCLUDED_DAYS = 365;
export const MOST_MORE_IDS = 9;

const requestedHashSchema = hashingSchema
  .optional()
  .describe("By default, what the preset usually takes");

export const formatRequestSchema = z.strictObject({
  preset: z.string().max(40).default("text").describe("See `GET /presets`"),
  idType: z
    .string()
    .max(100)
    .default(USER_ID_TYPE)
    .describe("`user`, or the key of an identifier type"),
  hash: requestedHashSchema,
  moreIds: z
    .array(z.strictObject({ idType: z.string().max(100), hash: requestedHashSchema }))
    .max(MOST_MORE_IDS)
    .default([])
    .describe("Further types of ID, on the same row as a user's first"),
  columns: z
    .array(z.string().max(200))
    .max(MOST_COLUMNS)
    .default([])
    .describe("Tag keys, for `csv` and `parquet`"),
  options: presetOptionsSchema.default({}).describe("In place of the workspace's"),
});
export type FormatRequest = z.infer<typeof formatRequestSchema>;

const formatIdSchema = z.object({
  idType: z.string(),
  hash: hashingSchema.exclude(["none"]).nullable(),
});
export type FormatId = z.infer<typeof formatIdSchema>;

export const formatSchema = z.object({
  preset: z.string(),
  ...formatIdSchema.shape,
  moreIds: z.array(formatIdSchema).default([]),
  columns: z.array(z.string()),
  options: presetOptionsSchema,
});
export type Format = z.infer<typeof formatSchema>;

/** The IDs on a row, in the order of their columns. */
export function idsOf({
  idType,
  hash,
  moreIds,
}: Pick<Format, "idType" | "hash" | "moreIds">): FormatId[] {
  return [{ idType, hash }, ...moreIds];
}

/** What it takes to make a package, download it or hand out its link. */
export function scopesToExport(
  format: Pick<Format, "idType" | "hash" | "moreIds" | "columns">,
): Scope[] {
  const scopes: Scope[] = ["packages:write"];
  if (idsOf(format).some(({ idType, hash }) => idType !== USER_ID_TYPE && hash === null)) {
    scopes.push("identifiers:export");
  }
  if (format.columns.length > 0) scopes.push("users:read");
  return scopes;
}

export const shapingSchema = z.strictObject({
  limit: z.int32().min(1).nullish().describe("Keep exactly this many members, at random"),
  seed: z
    .string()
    .regex(/^[\w-]{1,64}$/, "Use up to 64 letters, digits, _ and -")
    .optional()
    .describe("The same seed picks the same users"),
  excludeDays: z
    .int()
    .min(1)
    .max(MOST_EXCLUDED_DAYS)
    .nullish()
    .describe("Leave out the users who were in other packages in this many days"),
});
export type Shaping = z.infer<typeof shapingSchema>;

export const packageRequestSchema = formatRequestSchema.extend({
  audience: z.string().optional().describe("A name or ID; give this or `snapshot`"),
  snapshot: z.int32().optional(),
  ...shapingSchema.shape,
});
export type PackageRequest = z.infer<typeof packageRequestSchema>;

const lifetimeSchema = z
  .number()
  .positive()
  .max(24 * 3650)
  .nullable();

export const linkRequestSchema = z.strictObject({
  name: z.string().trim().max(200).default("").describe("Who the link is for"),
  expiresInHours: lifetimeSchema.default(24 * 7).describe("Null for never"),
  userName: z
    .string()
    .regex(/^[\w.@-]{1,64}$/, "Use up to 64 letters, digits, _, ., @ and -")
    .optional()
    .describe("Also ask for Basic auth, with this name and a generated password"),
});
export type LinkRequest = z.infer<typeof linkRequestSchema>;

/** Its consumer pulls on a schedule, which an expiry would stop unnoticed. */
export const latestLinkRequestSchema = linkRequestSchema.extend({
  expiresInHours: lifetimeSchema.default(null).describe("Null for never"),
});

const shown = "Shown while the link works, to those who could have made it";

export const linkSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    url: z
      .string()
      .nullable()
      .describe(`The file or, if there are several, the manifest. ${shown}`),
    manifestUrl: z.string().nullable(),
    changesUrl: z
      .string()
      .nullable()
      .describe("For a link to the latest: lists the add and remove files"),
    userName: z.string().nullable(),
    password: z.string().nullable().describe(shown),
    state: z.enum(["active", "expired", "revoked"]),
    expiresAt: z.iso.datetime().nullable(),
    createdAt: z.iso.datetime(),
    pulls: z.int(),
    lastPulledAt: z.iso.datetime().nullable(),
    completedAt: z.iso.datetime().nullable().describe("The last complete pull"),
  })
  .meta({ id: "Link" });
export type Link = z.infer<typeof linkSchema>;

export const pullListSchema = z.object({
  pulls: z.array(
    z.object({
      fileName: z.string(),
      edition: z.int(),
      start: z.int(),
      end: z.int().describe("The byte after the last one asked for"),
      finished: z
        .boolean()
        .describe("Whether all of those were sent, with no sign that they were lost"),
      userAgent: z.string(),
      pulledAt: z.iso.datetime(),
    }),
  ),
  total: z.int(),
});
export type PullList = z.infer<typeof pullListSchema>;

export const fileSchema = z.object({
  name: z.string(),
  lines: z.int().describe("The IDs in it, or its rows of several IDs"),
  bytes: z.int(),
  sha256: z.string(),
  md5: z.string().optional().describe("For the platforms that ask for it at upload"),
});

export const figuresSchema = z.object({
  members: z.int().describe("After shaping, in the package's arms"),
  suppressed: z.int().describe("Members on the suppression list, or without consent"),
  withoutConsent: z.int().describe("Those of the suppressed who are not on the list"),
  withoutId: z.int().describe("Other members who have no ID that can go in the file"),
  membersWithId: z.int(),
  withheld: z
    .int()
    .describe("Their IDs that a suppressed or held-out user also has, or one in a higher place"),
  lines: z.int(),
});
export type Figures = z.infer<typeof figuresSchema>;

/** The figures are null until it has been built. */
export const packageSchema = z
  .object({
    id: z.string(),
    audienceId: z.string(),
    audienceName: z.string(),
    ...formatSchema.shape,
    label: z
      .string()
      .nullable()
      .describe("The platform's name for each kind of ID, with commas between"),
    shaping: shapingSchema.nullable(),
    snapshotId: z.int().nullable(),
    audienceSize: z.int().nullable().describe("Before shaping"),
    excluded: z.int().nullable().describe("Left out for having been in recent packages"),
    deliveryId: z.string().nullable(),
    outputId: z.string().nullable(),
    state: z
      .enum(["building", "ready", "failed", "stale", "expired"])
      .describe(
        "`stale` after an erasure, until it is rebuilt; `expired` once retention has removed its files",
      ),
    jobId: z.string(),
    error: noticeSchema.nullable(),
    warnings: z.array(noticeSchema),
    members: figuresSchema.shape.members.nullable(),
    suppressed: figuresSchema.shape.suppressed.nullable(),
    withoutConsent: figuresSchema.shape.withoutConsent.nullable(),
    withoutId: figuresSchema.shape.withoutId.nullable(),
    membersWithId: figuresSchema.shape.membersWithId.nullable(),
    withheld: figuresSchema.shape.withheld.nullable(),
    lines: figuresSchema.shape.lines.nullable(),
    files: z.array(fileSchema),
    createdAt: z.iso.datetime(),
    createdBy: z.string(),
    links: z.array(linkSchema),
  })
  .meta({ id: "Package" });
export type Package = z.infer<typeof packageSchema>;

export const pagingSchema = z.strictObject({
  limit: z.int().min(1).max(500).default(50),
  offset: z.int32().min(0).default(0),
});
export type Paging = z.infer<typeof pagingSchema>;

export const packageQuerySchema = pagingSchema.extend({
  audience: z.string().optional().describe("Only this audience's packages, by name or ID"),
  delivery: z.string().optional().describe("Only this delivery's, by ID"),
});
export type PackageQuery = z.infer<typeof packageQuerySchema>;

export const packageListSchema = z.object({ packages: z.array(packageSchema), total: z.int() });
export type PackageList = z.infer<typeof packageListSchema>;
