import { z } from "zod";
import {
  audienceDescriptionSchema,
  audienceNameSchema,
  expectedVersionSchema,
} from "#shared/audiences";
import { idReadingSchema } from "#shared/imports";
import { listModeSchema } from "#shared/lists";

export const listImportSchema = idReadingSchema.extend({
  name: audienceNameSchema,
  description: audienceDescriptionSchema.optional(),
  idType: z
    .string()
    .max(100)
    .optional()
    .describe("By default the type that the list was uploaded with, and `user` for a new one"),
  id: z.string().max(1000).optional().describe("The column of IDs, in a file with a header"),
  country: z.string().length(2).optional().describe("For phone numbers without a country code"),
  mode: listModeSchema.default("create").describe("`create` refuses a name that exists"),
  expectedVersion: expectedVersionSchema,
});
export type ListImport = z.infer<typeof listImportSchema>;
