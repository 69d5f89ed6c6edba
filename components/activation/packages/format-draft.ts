import { USER_ID_TYPE } from "@/server/shared/identifiers";
import type { FormatRequest } from "@/server/shared/packages";
import { type Hashing, type PresetInfo, presetOptionsSchema } from "@/server/shared/presets";
import type { IdentifierType } from "@/server/shared/tags";

/** What the person has chosen. Part of it may not suit the preset that they chose afterwards. */
export type FormatDraft = Omit<FormatRequest, "idType"> & { idType?: string };

export const BLANK_FORMAT: FormatDraft = { preset: "text", moreIds: [], columns: [], options: {} };

const GENERAL_HASHINGS: readonly Hashing[] = ["none", "md5", "sha256"];

/** How one type of ID may be written, and the choice among those. */
interface HashPlan {
  hashes: { hash: Hashing; label?: string; allowed: boolean }[];
  hash: Hashing | undefined;
}

export interface FormatPlan extends HashPlan {
  preset: PresetInfo;
  /** The identifier types on offer. Those that have been imported come first. */
  idTypes: { key: string; loaded: boolean }[];
  idType: string | undefined;
  /** The types that may join `idType` on its row. */
  moreIdTypes: string[];
  moreIds: (HashPlan & { idType: string })[];
  takesColumns: boolean;
  /** Whether tags or further IDs would be on offer if the user ID came first. */
  needsUserFirst: boolean;
  /** Undefined while the choices do not add up to a file that could be made. */
  request: FormatRequest | undefined;
}

function planHash(
  preset: PresetInfo,
  { idType, hash: chosen }: Pick<FormatDraft, "idType" | "hash">,
  mayExportRaw: boolean,
): HashPlan {
  const offered = preset.types
    ? (preset.types.find((type) => type.idType === idType)?.hashes ?? [])
    : GENERAL_HASHINGS.map((hash) => ({ hash }));
  const hashes = offered.map((each) => ({
    ...each,
    allowed: each.hash !== "none" || idType === USER_ID_TYPE || mayExportRaw,
  }));
  const allowed = hashes.flatMap((each) => (each.allowed ? each.hash : []));
  return { hashes, hash: allowed.find((each) => each === chosen) ?? allowed[0] };
}

/** Keeps each choice that the preset and the person's scopes allow, and takes the first allowed for the rest. */
export function planFormat(
  draft: FormatDraft,
  preset: PresetInfo,
  types: readonly Pick<IdentifierType, "key" | "loaded">[],
  mayExportRaw: boolean,
  isKeyed = false,
): FormatPlan {
  const known = [{ key: USER_ID_TYPE, loaded: true }, ...types];
  const idTypes = (preset.types?.map(({ idType }) => idType) ?? known.map(({ key }) => key))
    .map((key) => ({ key, loaded: known.some((type) => type.key === key && type.loaded) }))
    .sort((left, right) => Number(right.loaded) - Number(left.loaded));
  const usable = idTypes.flatMap(({ key, loaded }) => (loaded ? key : []));
  const idType = usable.find((key) => key === draft.idType) ?? usable[0];
  const { hashes, hash } = planHash(preset, { idType, hash: draft.hash }, mayExportRaw);

  const sharing = usable.filter((key) => preset.rowTypes?.includes(key) ?? true);
  const joinable = (idType && sharing.includes(idType) ? sharing : []).filter(
    (key) => key !== idType && planHash(preset, { idType: key }, mayExportRaw).hash,
  );
  // A platform that keeps one record for each ID would mix up the users who share an address.
  const isIdAlone = isKeyed && idType !== USER_ID_TYPE;
  const needsUserFirst = isIdAlone && (preset.takesColumns || joinable.length > 0);
  const moreIdTypes = isIdAlone ? [] : joinable;
  const moreIds = draft.moreIds
    .filter((id) => moreIdTypes.includes(id.idType))
    .map((id) => ({ idType: id.idType, ...planHash(preset, id, mayExportRaw) }));

  const { options } = draft;
  const takesColumns = preset.takesColumns && !isIdAlone;
  const columns = takesColumns ? draft.columns : [];
  const request =
    idType && hash && presetOptionsSchema.safeParse(options).success
      ? {
          preset: preset.key,
          idType,
          hash,
          moreIds: moreIds.map((id) => ({ idType: id.idType, hash: id.hash })),
          columns,
          options,
        }
      : undefined;
  return {
    preset,
    idTypes,
    idType,
    hashes,
    hash,
    moreIdTypes,
    moreIds,
    takesColumns,
    needsUserFirst,
    request,
  };
}
