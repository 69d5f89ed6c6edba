// What a request for a format means, against the identifiers that were imported.
import type { Catalog, CatalogIdentifierType, CatalogTag } from "#kernel/catalog/catalog";
import type { Transaction } from "#platform/db/types";
import { CorralError } from "#shared/errors";
import { HASH_NAMES, USER_ID_TYPE } from "#shared/identifiers";
import { type Format, type FormatId, type FormatRequest, idsOf } from "#shared/packages";
import type { Hashing } from "#shared/presets";
import { foldName } from "#shared/text";
import { type IdRule, type Preset, rowTypesOf } from "../presets/define";
import { requirePreset } from "../presets/registry";
import { readOptions, refuseForeignOptions } from "../presets/settings";

/** How a format's IDs are written. */
export interface Layout {
  readonly format: Format;
  readonly preset: Preset;
  /** The rule of the first ID. Unset for the presets that take every type. */
  readonly rule: IdRule | undefined;
  /** The platform's name for the ID. Those of several IDs have commas between them, as in a file's header. */
  readonly label: string | null;
}

export interface Column {
  readonly key: string;
  /** Unset once the tag has been deleted. The column is then empty, so that a rebuild still succeeds. */
  readonly tag: CatalogTag | undefined;
}

/**
 * The layout of one type of ID by itself, with the imported identifiers that it comes from. For user IDs, `loaded`
 * and `usable` are empty.
 */
export interface IdRecipe extends Layout {
  readonly loaded: readonly CatalogIdentifierType[];
  /** Those of the loaded forms that can be turned into the format's. */
  readonly usable: readonly CatalogIdentifierType[];
}

export interface Recipe extends Layout {
  /** One for each of `idsOf(format)`. */
  readonly ids: readonly IdRecipe[];
  readonly columns: readonly Column[];
}

const GENERAL_HASHINGS: readonly Hashing[] = ["none", "md5", "sha256"];

export function layoutOf(format: Format): Layout {
  const preset = requirePreset(format.preset);
  const rules = preset.types?.(format.options);
  const labels = idsOf(format).flatMap(
    ({ idType, hash }) => rules?.[idType]?.labels[hash ?? "none"] ?? [],
  );
  return { format, preset, rule: rules?.[format.idType], label: labels.join(",") || null };
}

/** Which of a row's IDs is the user ID, from 0. */
export function placeOfUserId(format: Format): number | undefined {
  const place = idsOf(format).findIndex(({ idType }) => idType === USER_ID_TYPE);
  return place < 0 ? undefined : place;
}

function converts({ hash }: CatalogIdentifierType, wanted: Format["hash"]): boolean {
  return hash === null || hash === wanted || (hash === "md5" && wanted === "md5_sha256");
}

function loadedFormsOf(catalog: Catalog, idType: string): CatalogIdentifierType[] {
  if (idType === USER_ID_TYPE) return [];
  const type = catalog.requireIdentifierType(idType);
  if (type.hash) throw new CorralError("package.hashedType", { type: idType });
  const loaded = catalog.loadedForms(type);
  if (loaded.length === 0) throw new CorralError("package.noIdentifiers", { type: idType });
  return loaded;
}

function idRecipeOf(catalog: Catalog, format: Format): IdRecipe {
  const loaded = loadedFormsOf(catalog, format.idType);
  const usable = loaded.filter((type) => converts(type, format.hash));
  if (loaded.length > 0 && usable.length === 0) {
    throw new CorralError("package.cannotConvert", {
      type: format.idType,
      have: loaded.flatMap(({ hash }) => (hash ? HASH_NAMES[hash] : [])).join(", "),
      want: format.hash ?? "none",
    });
  }
  return { ...layoutOf(format), loaded, usable };
}

export function recipeOf(catalog: Catalog, format: Format): Recipe {
  return {
    ...layoutOf(format),
    ids: idsOf(format).map((id) => idRecipeOf(catalog, { ...format, ...id, moreIds: [] })),
    columns: format.columns.map((key) => ({ key, tag: catalog.findTag(key) })),
  };
}

export function columnTagIds(catalog: Catalog, { columns }: Format): number[] {
  return columns.flatMap((key) => catalog.findTag(key)?.id ?? []);
}

function hashingsOf(preset: Preset, idType: string): readonly Hashing[] {
  const rules = preset.types?.(preset.defaults);
  if (!rules) return GENERAL_HASHINGS;
  if (!Object.hasOwn(rules, idType)) {
    const known = Object.keys(rules).join(", ");
    throw new CorralError("preset.noSuchType", { preset: preset.name, type: idType, known });
  }
  return Object.keys(rules[idType]?.labels ?? {}) as Hashing[];
}

function checkId(preset: Preset, request: FormatRequest["moreIds"][number]): FormatId {
  const idType = foldName(request.idType);
  const hashings = hashingsOf(preset, idType);
  const hash = request.hash ?? hashings[0] ?? "none";
  if (!hashings.includes(hash)) {
    const known = hashings.join(", ");
    throw new CorralError("preset.noSuchHash", { preset: preset.name, type: idType, hash, known });
  }
  return { idType, hash: hash === "none" ? null : hash };
}

function checkRow(preset: Preset, ids: readonly FormatId[]): void {
  const types = ids.map(({ idType }) => idType);
  const repeated = types.find((type, place) => types.indexOf(type) < place);
  if (repeated !== undefined) throw new CorralError("package.typeTwice", { type: repeated });
  const allowed = rowTypesOf(preset);
  if (allowed === null) return;
  if (allowed.length === 0) throw new CorralError("preset.oneIdOnly", { preset: preset.name });
  const type = types.find((each) => !allowed.includes(each));
  if (type !== undefined) {
    throw new CorralError("preset.notOnOneRow", {
      preset: preset.name,
      type,
      known: allowed.join(", "),
    });
  }
}

/** Refuses what cannot be written. The options are still only those of the request. */
export function checkFormat(catalog: Catalog, request: FormatRequest): Format {
  const preset = requirePreset(request.preset);
  const first = checkId(preset, request);
  const moreIds = request.moreIds.map((id) => checkId(preset, id));
  if (moreIds.length > 0) checkRow(preset, [first, ...moreIds]);
  if (request.columns.length > 0 && preset.container.kind !== "table") {
    throw new CorralError("preset.noColumns", { preset: preset.name });
  }
  refuseForeignOptions(preset, request.options);
  const format = {
    preset: preset.key,
    ...first,
    moreIds,
    columns: [...new Set(request.columns.map((key) => catalog.requirePlainTag(key).key))],
    options: request.options,
  };
  recipeOf(catalog, format);
  return format;
}

/** With the workspace's options wherever the format has none of its own. */
export async function withAllOptions(db: Transaction, format: Format): Promise<Format> {
  const options = await readOptions(db, requirePreset(format.preset));
  return { ...format, options: { ...options, ...format.options } };
}

/** A file's name up to its extension. It leaves out the audience's, which is nobody's business outside. */
export function stemOf(format: Format, ownerId: string): string {
  const ids = idsOf(format).flatMap(({ idType, hash }) => (hash ? [idType, hash] : idType));
  return [format.preset === "text" ? [] : format.preset, ids, ownerId.slice(0, 8)].flat().join("-");
}
