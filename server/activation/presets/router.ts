import { z } from "zod";
import { ruleInputSchema } from "#engine/rules/parse";
import { procedureWith, router } from "#kernel/procedure/procedure";
import { presetOptionsSchema, presetSchema } from "#shared/presets";
import { listPresets, setConsent, setPresetOptions } from "./settings";

const byKeySchema = z.strictObject({ key: z.string().max(40) });

export const presetsRouter = router({
  list: procedureWith("packages:read", "GET /presets")
    .meta({ summary: "List the formats that packages come in" })
    .output(z.object({ presets: z.array(presetSchema) }))
    .query(({ ctx }) => listPresets(ctx.stores, ctx.actor)),

  setOptions: procedureWith("workspace:write", "PUT /presets/{key}/options")
    .meta({ summary: "Set the options in which a preset departs from its defaults" })
    .input(byKeySchema.extend({ options: presetOptionsSchema }))
    .output(presetSchema)
    .mutation(({ ctx, input }) => setPresetOptions(ctx.stores, ctx.actor, input)),

  setConsent: procedureWith("privacy:write", "PUT /presets/{key}/consent")
    .meta({ summary: "Set or clear the rule that users must meet to go in a preset's packages" })
    .input(byKeySchema.extend({ rule: ruleInputSchema.nullable() }))
    .output(presetSchema)
    .mutation(({ ctx, input }) => setConsent(ctx.stores, ctx.actor, input)),
});
