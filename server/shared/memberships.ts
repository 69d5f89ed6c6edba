import { z } from "zod";
import { USER_ID_TYPE } from "./identifiers";

const MOST_IDS_IN_BATCH = 1000;

const idSchema = z.string().max(512);
const typeSchema = z
  .string()
  .max(100)
  .default(USER_ID_TYPE)
  .describe("`user`, or the key of an identifier type");

export const membershipsQuerySchema = z.strictObject({ id: idSchema, type: typeSchema });

export const membershipCheckSchema = membershipsQuerySchema.extend({
  audience: z.string().max(200).describe("A name or ID"),
});

export const membershipBatchSchema = z.strictObject({
  ids: z.array(idSchema).min(1).max(MOST_IDS_IN_BATCH),
  type: typeSchema,
  audiences: z
    .array(z.string().max(200))
    .min(1)
    .max(1000)
    .optional()
    .describe("Names or IDs; all that are not archived by default"),
});
export type MembershipBatch = z.infer<typeof membershipBatchSchema>;

const usersSchema = z.int().describe("The users who have the ID; 0 if it is unknown");

const suppressedSchema = z
  .boolean()
  .describe("Whether any of them is on the suppression list. The ID is then in no audience.");

const holderSchema = z.object({
  id: z.string(),
  users: usersSchema,
  suppressed: suppressedSchema,
  audiences: z.array(z.string()).describe("The IDs of the audiences that hold any of them"),
});

const undecidedSchema = z.array(z.string()).describe("The IDs of audiences whose rule is broken");

export const membershipsSchema = holderSchema.extend({ undecided: undecidedSchema });

export const membershipAnswerSchema = z.object({
  member: z.boolean(),
  users: usersSchema,
  suppressed: suppressedSchema,
});

export const membershipResultsSchema = z.object({
  results: z.array(holderSchema).describe("In the order of `ids`"),
  undecided: undecidedSchema,
});
export type MembershipResults = z.infer<typeof membershipResultsSchema>;
