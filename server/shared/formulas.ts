import { z } from "zod";
import { noticeSchema } from "./notices";
import { recipeStateSchema, tagNamingSchema } from "./recipes";
import { confirmSchema } from "./tag-edits";
import { histogramSchema, tagKindSchema } from "./tags";

export const FORMULA_LIMITS = {
  length: 4000,
  depth: 50,
  inputs: 30,
  previewSample: 20_000,
  previewSeconds: 30,
} as const;

const formulaDefinitionSchema = z
  .strictObject({
    expression: z
      .string()
      .max(FORMULA_LIMITS.length)
      .regex(/\S/, "Must not be blank")
      .regex(/^[^\0\p{Cs}]*$/u, "Must be well-formed text")
      .describe("An expression in ClickHouse's SQL, in which tags go by their keys"),
    kind: tagKindSchema
      .optional()
      .describe("Of the result. By default, what the expression gives."),
  })
  .meta({ id: "FormulaDefinition" });
export type FormulaDefinition = z.infer<typeof formulaDefinitionSchema>;

const formulaInputSchema = z.object({
  tag: z.string(),
  dimensions: z.array(z.string()).describe("A value of each of the tag's, in its order"),
});

/** A definition with what was found out about it when it was saved. */
export const storedFormulaSchema = z.object({
  expression: z.string(),
  kind: tagKindSchema,
  inputs: z.array(formulaInputSchema),
  readsToday: z.boolean().describe("If so, it is also refreshed each day"),
});
export type StoredFormula = z.infer<typeof storedFormulaSchema>;

export const newFormulaSchema = tagNamingSchema.extend({ definition: formulaDefinitionSchema });
export type NewFormula = z.infer<typeof newFormulaSchema>;

export const formulaEditSchema = z.strictObject({
  key: z.string(),
  definition: formulaDefinitionSchema,
  expectedExpression: z.string().optional().describe("Answer 409 unless this is still its formula"),
  confirm: confirmSchema,
});
export type FormulaEdit = z.infer<typeof formulaEditSchema>;

export const formulaSchema = recipeStateSchema
  .extend({ definition: storedFormulaSchema })
  .meta({ id: "Formula" });
export type Formula = z.infer<typeof formulaSchema>;

export const formulaTrialSchema = z.strictObject({
  definition: formulaDefinitionSchema,
  key: z.string().optional().describe("The formula tag that it is for, so that a cycle is found"),
});
export type FormulaTrial = z.infer<typeof formulaTrialSchema>;

const cellSchema = z.string().nullable();

export const formulaPreviewSchema = storedFormulaSchema.omit({ expression: true }).extend({
  sampled: z.int().describe("The users that it was tried on"),
  everyone: z.int(),
  withValue: z.int().describe("Those of them who got a value"),
  users: z
    .array(z.object({ id: z.string(), inputs: z.array(cellSchema), value: cellSchema }))
    .describe("A few of them. Empty without the scope `users:read`."),
  histogram: histogramSchema.nullable().describe("For a number or a date"),
  values: z
    .array(z.object({ value: z.string(), count: z.int() }))
    .describe("For a choice or a yes or no: the commonest"),
  warnings: z.array(noticeSchema),
});
export type FormulaPreview = z.infer<typeof formulaPreviewSchema>;

/** Words that the engine would not take for a name. */
const KEYWORDS =
  /^(all|and|as|between|case|distinct|div|else|end|false|format|from|in|inf|infinity|interval|is|like|ilike|mod|nan|not|null|or|select|settings|then|top|true|when|where|with)$/i;

export function isKeyword(word: string): boolean {
  return KEYWORDS.test(word);
}

function quoted(text: string, mark: string): string {
  return mark + text.replaceAll("\\", "\\\\").replaceAll(mark, `\\${mark}`) + mark;
}

export function writeText(text: string): string {
  return quoted(text, "'");
}

/** How a formula names the tag, or one combination of its dimensions. */
export function writeInput(key: string, dimensions: readonly string[] = []): string {
  const name = /^[A-Za-z_]\w*$/.test(key) && !isKeyword(key) ? key : quoted(key, "`");
  return name + dimensions.map((value) => `[${writeText(value)}]`).join("");
}
