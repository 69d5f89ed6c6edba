import { checkRule, refuseInactiveTags } from "#engine/rules/check";
import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import { changeCatalog } from "#kernel/catalog/change";
import { refuseAsConsent } from "#kernel/catalog/feedback";
import { loadCatalogFor } from "#kernel/catalog/load";
import { isRuleHidden } from "#kernel/catalog/view";
import type { Stores } from "#kernel/stores";
import { refuseUndefinedValues } from "#library/tags/defined-values";
import { toJson } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import { CorralError } from "#shared/errors";
import {
  type Hashing,
  type PresetInfo,
  type PresetOptions,
  presetOptionsSchema,
} from "#shared/presets";
import type { RuleContent } from "#shared/rule";
import { extensionOf, type Preset, rowTypesOf } from "./define";
import { PRESETS, requirePreset } from "./registry";

export function refuseForeignOptions(preset: Preset, options: PresetOptions): void {
  const option = Object.keys(options).find((name) => !Object.hasOwn(preset.defaults, name));
  if (option) throw new CorralError("preset.noSuchOption", { preset: preset.name, option });
}

/** The preset's defaults, with what an admin has changed. */
export async function readOptions(db: Transaction, preset: Preset): Promise<PresetOptions> {
  const row = await db.presetSettings.findUnique({ where: { preset: preset.key } });
  return { ...preset.defaults, ...presetOptionsSchema.parse(row?.options ?? {}) };
}

async function describePreset(stores: Stores, actor: Actor, preset: Preset): Promise<PresetInfo> {
  const catalog = await stores.catalog.read();
  const options = await readOptions(stores.db, preset);
  const consent = catalog.workspace.consent.get(preset.key) ?? null;
  const rules = preset.types?.(options);
  return {
    key: preset.key,
    name: preset.name,
    extension: extensionOf(preset),
    types: rules
      ? Object.entries(rules).map(([idType, { labels }]) => ({
          idType,
          hashes: Object.entries(labels).map(([hash, label]) => ({ hash: hash as Hashing, label })),
        }))
      : null,
    rowTypes: rowTypesOf(preset),
    takesColumns: preset.container.kind === "table",
    defaults: preset.defaults,
    options,
    assumed: [...preset.assumed],
    needsConsent: consent !== null,
    consent:
      actor.scopes.includes("privacy:write") && !isRuleHidden(catalog, consent) ? consent : null,
  };
}

export async function listPresets(
  stores: Stores,
  actor: Actor,
): Promise<{ presets: PresetInfo[] }> {
  return {
    presets: await Promise.all(PRESETS.map((preset) => describePreset(stores, actor, preset))),
  };
}

/** Replaces all that was set before: an option that is left out goes back to its default. */
export async function setPresetOptions(
  stores: Stores,
  actor: Actor,
  { key, options }: { key: string; options: PresetOptions },
): Promise<PresetInfo> {
  const preset = requirePreset(key);
  refuseForeignOptions(preset, options);
  await stores.db.$transaction(async (transaction) => {
    const before = await readOptions(transaction, preset);
    const where = { preset: preset.key };
    await transaction.presetSettings.upsert({
      where,
      create: { ...where, options },
      update: { options },
    });
    await recordAudit(transaction, actor, {
      action: "preset.update",
      subjectId: preset.key,
      before,
      after: { name: preset.name, ...preset.defaults, ...options },
    });
  });
  return describePreset(stores, actor, preset);
}

export async function setConsent(
  stores: Stores,
  actor: Actor,
  request: { key: string; rule: RuleContent | null },
): Promise<PresetInfo> {
  const preset = requirePreset(request.key);
  await changeCatalog(stores, async (transaction) => {
    const catalog = await loadCatalogFor(actor, transaction);
    const before = catalog.workspace.consent.get(preset.key) ?? null;
    if (isRuleHidden(catalog, before))
      throw new CorralError("auth.missingScope", { scope: "tags:restricted" });
    const rule = request.rule && checkRule(catalog, request.rule);
    if (rule) {
      refuseInactiveTags(catalog, rule, before ? [before] : []);
      refuseUndefinedValues(catalog, rule);
      refuseAsConsent(catalog, rule);
    }
    const where = { preset: preset.key };
    const data = { consent: toJson(rule) };
    await transaction.presetSettings.upsert({ where, create: { ...where, ...data }, update: data });
    await recordAudit(transaction, actor, {
      action: "preset.consent",
      subjectId: preset.key,
      before: { rule: before },
      after: { name: preset.name, rule },
    });
  });
  return describePreset(stores, actor, preset);
}
