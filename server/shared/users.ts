import { z } from "zod";
import { noticeSchema } from "./notices";
import { childlessSchemas } from "./rule";

export const LONGEST_ID = 4096;
export const MOST_USERS_FOUND = 100;
export const MOST_VALUES_SHOWN = 1000;

const idSchema = z.string().min(1).max(LONGEST_ID);

export const userSearchSchema = z.strictObject({
  text: idSchema.describe("A user ID or an identifier: raw, or its MD5 or SHA-256 in hex"),
  type: z
    .string()
    .max(200)
    .optional()
    .describe(
      "`user`, an identifier type, or `all`. Without it, an exact user ID ends the search, and anything else is looked for as `all`.",
    ),
});
export type UserSearch = z.infer<typeof userSearchSchema>;

const matchSchema = z.object({
  type: z.string().describe("`user` or an identifier type"),
  form: z.enum(["raw", "md5", "sha256"]),
});
export type UserMatch = z.infer<typeof matchSchema>;

export const foundUsersSchema = z.object({
  users: z.array(z.object({ id: z.string(), matches: z.array(matchSchema) })),
  more: z.boolean().describe(`Whether more than these ${MOST_USERS_FOUND} users match`),
  searched: z.array(z.string()).describe("The types that were searched"),
});
export type FoundUsers = z.infer<typeof foundUsersSchema>;

export const userReferenceSchema = z.strictObject({ id: idSchema });

const namedAudienceSchema = z.object({ id: z.string(), name: z.string() });

const holdingsSchema = z.object({
  tags: z.array(
    z.object({
      key: z.string(),
      name: z.string(),
      values: z
        .array(
          z.object({
            value: z.string(),
            label: z.string().optional(),
            dimensions: z.record(z.string(), z.string()).optional(),
          }),
        )
        .describe(`The first ${MOST_VALUES_SHOWN}`),
      total: z.int(),
    }),
  ),
  identifiers: z.array(
    z.object({
      type: z.string(),
      name: z.string(),
      values: z.array(z.string()).describe(`The first ${MOST_VALUES_SHOWN}, as received`),
      total: z.int(),
    }),
  ),
});

const partSchema = z.object({
  id: z.string(),
  joins: z
    .array(
      z.object({
        mergeId: z.string(),
        at: z.iso.datetime(),
        into: z.string().describe("The ID that it was joined to"),
        type: z
          .string()
          .nullable()
          .describe("Of the identifier that joined them. Null for a pair."),
        value: z.string().nullable(),
      }),
    )
    .describe("The merges that joined this ID to another"),
  ...holdingsSchema.shape,
});
export type UserPart = z.infer<typeof partSchema>;

export const userProfileSchema = z
  .object({
    id: z.string().describe("Of a merged user: the surviving ID, whichever was asked for"),
    ...holdingsSchema.shape,
    parts: z
      .array(partSchema)
      .describe("Of a merged user: each ID with its own values, the surviving one first"),
    masked: z.boolean().describe("Identifiers are masked without the scope `identifiers:read`"),
    audiences: z.array(namedAudienceSchema.extend({ archived: z.boolean() })),
    undecided: z
      .array(
        namedAudienceSchema.extend({ kind: z.enum(["audience", "tag"]), problem: noticeSchema }),
      )
      .describe("Audiences and derived tags whose rules cannot be evaluated"),
  })
  .meta({ id: "UserProfile" });
export type UserProfile = z.infer<typeof userProfileSchema>;

export const membershipQuerySchema = userReferenceSchema.extend({ audience: z.string().max(200) });

const explainedNodeSchema = z.object({
  depth: z.int(),
  node: z.union(childlessSchemas).describe("The rule's node, without its children"),
  excluded: z.boolean().describe("Whether it is the `exclude` side of its parent"),
  matches: z.boolean().describe("Whether the user is among this node's own members"),
  decisive: z.boolean().describe("Whether it is one of the reasons for the answer"),
  heldThen: userProfileSchema.shape.tags
    .optional()
    .describe("For a stored tag as of a past day: the user's values then, or an empty list"),
});
export type ExplainedNode = z.infer<typeof explainedNodeSchema>;

export const membershipSchema = z.object({
  audience: namedAudienceSchema.extend({ version: z.int() }),
  member: z.boolean(),
  nodes: z
    .array(explainedNodeSchema)
    .describe("Each node followed by its children. Empty for a fixed list."),
});
export type Membership = z.infer<typeof membershipSchema>;
