import { z } from "zod";
import { noticeSchema } from "./notices";

export const listModeSchema = z.enum(["create", "append", "replace"]);
export type ListMode = z.infer<typeof listModeSchema>;

const matchReportSchema = z.object({
  rows: z.int().describe("Entries in the file, without blank lines and the heading"),
  matched: z.int().describe("Entries that belong to at least one user"),
  unmatched: z.int(),
  users: z.int().describe("Different users that the entries belong to"),
});
export type MatchReport = z.infer<typeof matchReportSchema>;

export const listOriginSchema = matchReportSchema.extend({
  type: z.literal("list"),
  fileName: z.string(),
  idType: z.string(),
  mode: listModeSchema,
});

/** The result of an `import-list` job. `count` is the audience's size afterwards. */
export const listResultSchema = matchReportSchema.extend({
  id: z.string(),
  name: z.string(),
  version: z.int(),
  count: z.int(),
  warnings: z.array(noticeSchema),
});
export type ListResult = z.infer<typeof listResultSchema>;
