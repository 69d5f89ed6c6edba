import { z } from "zod";
import { listOriginSchema } from "./lists";
import { noticeSchema } from "./notices";
import { type RuleContent, ruleContentSchema } from "./rule";
import type { Scope } from "./scopes";
import { foldName } from "./text";

const printable = (text: string): boolean => !/[\p{Cc}\p{Cs}]/u.test(text);

export const audienceNameSchema = z
  .string()
  .trim()
  .min(1)
  .max(200)
  .refine(printable, "A name is one line of printable text");
export const audienceDescriptionSchema = z
  .string()
  .trim()
  .max(2000)
  .refine((text) => printable(text.replace(/[\t\r\n]/g, "")), "A description is printable text");

export const audienceReferenceSchema = z.strictObject({
  audience: z.string().min(1).max(200).describe("A name or ID"),
});

export const LABELS_PER_AUDIENCE = 20;
const labelsSchema = z
  .array(z.string().trim().min(1).max(40).refine(printable, "A label is printable text"))
  .max(LABELS_PER_AUDIENCE);

export const expectedVersionSchema = z
  .int()
  .min(0)
  .optional()
  .describe("Answer 409 unless this is the current version; 0 means that the audience must be new");

/** The rule whose members are the audience's. */
export function ruleOfAudience(audience: string): RuleContent {
  return { version: 1, root: { type: "audience", audience } };
}

export const namedSchema = z.object({ id: z.string(), name: z.string() });
export type Named = z.infer<typeof namedSchema>;

const kindSchema = z.enum(["rule", "list"]).describe("A `list` has fixed, stored members");

export const audienceSummarySchema = z.object({
  id: z.string(),
  name: z.string(),
  description: z.string(),
  kind: kindSchema,
  deliveryId: z
    .string()
    .nullable()
    .describe("Set for an arm, whose members only its delivery adds to"),
  groupId: z.string().nullable().describe("Set for a place, whose rule its priority group writes"),
  owner: namedSchema.nullable(),
  labels: z.array(z.string()),
  archivedAt: z.iso.datetime().nullable(),
  lock: z
    .object({ at: z.iso.datetime(), by: z.string() })
    .nullable()
    .describe("Set while it is locked"),
  version: z.int(),
  savedCount: z.int().describe("Members when this version was saved"),
  savedBy: z.string(),
  createdAt: z.iso.datetime(),
  updatedAt: z.iso.datetime(),
  uses: z
    .object({
      audiences: z.array(namedSchema),
      tags: z.array(z.object({ key: z.string(), name: z.string() })),
    })
    .describe("What its own rule names"),
  usedBy: z.array(namedSchema).describe("Audiences whose rule names this one"),
  usedByTags: z
    .array(z.object({ key: z.string(), name: z.string() }))
    .describe("Derived tags whose rules name this one"),
  usedByDeliveries: z
    .array(namedSchema)
    .describe("Deliveries that send it, or an audience that is built on it"),
  usedByLocked: z
    .array(namedSchema)
    .describe("Locked audiences that are built on it, and so keep its rule or members as they are"),
});
export type AudienceSummary = z.infer<typeof audienceSummarySchema>;

/** Whether someone may lock and unlock an audience with this owner. A key counts as the account that made it. */
export function mayLock(
  { accountId, scopes }: { accountId?: string; scopes: readonly Scope[] },
  ownerId: string | null | undefined,
): boolean {
  return scopes.includes("accounts:write") || (!!ownerId && ownerId === accountId);
}

const currentCountSchema = z.object({
  count: z.int().nullable().describe("Members now; null when the audience has a `problem`"),
  problem: noticeSchema.nullable().describe("Why the audience cannot be counted"),
});
export type CurrentCount = z.infer<typeof currentCountSchema>;

export const audienceQuerySchema = z.strictObject({
  search: z.string().max(200).optional().describe("In the name, description or labels"),
  owner: z.string().optional().describe("An account's ID"),
  label: z.string().max(40).optional(),
  kind: kindSchema.optional(),
  archived: z.boolean().optional().describe("List the archived audiences instead of the others"),
  limit: z.int().min(1).optional().describe("All of them by default"),
  offset: z.int().min(0).optional(),
});
export type AudienceQuery = z.infer<typeof audienceQuerySchema>;

export function matchesQuery(audience: AudienceSummary, query: AudienceQuery): boolean {
  const { name, description, labels, owner, kind, archivedAt } = audience;
  const text = foldName([name, description, ...labels].join("\n"));
  return (
    (archivedAt !== null) === (query.archived ?? false) &&
    foldName(query.search ?? "")
      .split(/\s+/)
      .every((word) => text.includes(word)) &&
    (!query.owner || query.owner === owner?.id) &&
    (!query.kind || query.kind === kind) &&
    (!query.label || labels.map(foldName).includes(foldName(query.label)))
  );
}

export const audienceEditSchema = audienceReferenceSchema.extend({
  name: audienceNameSchema.optional().describe("A new name or description makes a new version"),
  description: audienceDescriptionSchema.optional(),
  expectedVersion: expectedVersionSchema,
  ownerId: z.string().nullable().optional(),
  addLabels: labelsSchema.optional(),
  removeLabels: labelsSchema.optional(),
  archived: z.boolean().optional(),
});
export type AudienceEdit = z.infer<typeof audienceEditSchema>;

/** Most recently saved first. */
export const audienceListSchema = z.object({
  audiences: z.array(audienceSummarySchema.extend(currentCountSchema.shape)),
  total: z.int(),
});
export type AudienceList = z.infer<typeof audienceListSchema>;

export const audienceSchema = audienceSummarySchema
  .extend({ ...currentCountSchema.shape, rule: ruleContentSchema })
  .meta({ id: "Audience" });
export type Audience = z.infer<typeof audienceSchema>;

export const deliveryEffectSchema = namedSchema.extend({
  before: z.int().nullable().describe("The members of its last run, if it has had one"),
  after: z.int().nullable().describe("Its audience's, up to its limit. Null if that is broken."),
  willHold: z.boolean().describe("Whether its next run will be held for this change"),
  needsApproval: z.boolean().describe("Whether it takes the change only once that is approved"),
});
export type DeliveryEffect = z.infer<typeof deliveryEffectSchema>;

export const savedAudienceSchema = z.object({
  id: z.string(),
  name: z.string(),
  version: z.int(),
  count: z.int(),
  warnings: z.array(noticeSchema),
  deliveries: z.array(deliveryEffectSchema).describe("Those that the audience feeds"),
});
export type SavedAudience = z.infer<typeof savedAudienceSchema>;

export const snapshotPartSchema = z.enum(["members", "entered", "exited"]);

/** How stored members came about. Each way of making them has its own `type`. */
export const originSchema = z.discriminatedUnion("type", [
  listOriginSchema,
  z.object({ type: z.literal("arm"), deliveryId: z.string() }),
  z.object({
    type: z.literal("snapshot"),
    snapshotId: z.int(),
    part: snapshotPartSchema,
    takenAt: z.iso.datetime(),
  }),
  z.object({ type: z.literal("lookalike"), modelId: z.string(), auc: z.number() }),
  z.object({ type: z.literal("path"), event: z.string(), direction: z.enum(["after", "before"]) }),
]);
export type Origin = z.infer<typeof originSchema>;

export const versionReferenceSchema = audienceReferenceSchema.extend({ version: z.int32().min(1) });

export const versionSummarySchema = z.object({
  version: z.int(),
  name: z.string(),
  description: z.string(),
  origin: originSchema.nullable().describe("Null for a rule"),
  restoredFrom: z.int().nullable(),
  count: z.int().describe("Members when it was saved"),
  savedBy: z.string(),
  savedAt: z.iso.datetime(),
});
export type VersionSummary = z.infer<typeof versionSummarySchema>;

export const audienceVersionSchema = versionSummarySchema
  .extend({ rule: ruleContentSchema.nullable().describe("Null for a list") })
  .meta({ id: "AudienceVersion" });
export type AudienceVersion = z.infer<typeof audienceVersionSchema>;

export const movementSchema = z.object({
  joined: z.int().describe("In `version` but not in `from`, on the current data"),
  left: z.int(),
  stayed: z.int(),
});
export type Movement = z.infer<typeof movementSchema>;

export const sizePointSchema = z.object({
  measuredAt: z.iso.datetime(),
  version: z.int(),
  cause: z.enum(["saved", "changed"]),
  count: z.int().nullable().describe("Null while the audience was broken"),
});
export type SizePoint = z.infer<typeof sizePointSchema>;
