import { z } from "zod";
import { procedureWith, router } from "#kernel/procedure/procedure";
import { explanationSchema, reachSchema, ruleCountSchema } from "#shared/counts";
import { ruleInputSchema } from "../rules/parse";
import { countRule } from "./count-rules";
import { explainRule } from "./explain";
import { measureReach, sampleMembers } from "./members";

const ruleRequestSchema = z.strictObject({ rule: ruleInputSchema });

export const countsRouter = router({
  count: procedureWith("audiences:read", "POST /estimate")
    .meta({ summary: "Count a rule's members exactly" })
    .input(ruleRequestSchema)
    .output(ruleCountSchema)
    .query(({ ctx, input, signal }) => countRule(ctx.stores, input.rule, signal)),

  clearCache: procedureWith("workspace:write", "DELETE /estimate/cache")
    .meta({ summary: "Empty this instance's cache of bitmaps and values" })
    .input(
      z.strictObject({
        keepTags: z.boolean().optional().describe("Keep the stored tags, and drop only results"),
      }),
    )
    .output(z.object({}))
    .mutation(({ ctx, input }) => ctx.stores.memory.clear(input.keepTags).then(() => ({}))),

  explain: procedureWith("audiences:read", "POST /estimate/sql")
    .meta({ summary: "Show the statement that counts a rule" })
    .input(ruleRequestSchema)
    .output(explanationSchema)
    .query(({ ctx, input }) => explainRule(ctx.stores, input.rule)),

  reach: procedureWith("audiences:read", "POST /estimate/reach")
    .meta({ summary: "Count a rule's members per identifier type" })
    .input(ruleRequestSchema)
    .output(reachSchema)
    .query(({ ctx, input, signal }) => measureReach(ctx.stores, input.rule, signal)),

  sample: procedureWith("packages:write", "POST /estimate/sample")
    .meta({ summary: "List the IDs of ten of a rule's members" })
    .input(ruleRequestSchema)
    .output(z.object({ users: z.array(z.string()) }))
    .query(({ ctx, input, signal }) => sampleMembers(ctx.stores, input.rule, signal)),
});
