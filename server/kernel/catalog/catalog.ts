import type { SmallCell } from "#platform/warehouse/schema";
import { CorralError } from "#shared/errors";
import type { Hash } from "#shared/identifiers";
import type { RuleContent } from "#shared/rule";
import type { Tag, TagDefinition } from "#shared/tags";
import { foldName } from "#shared/text";
import type { CatalogEvents } from "./events";
import type { Grouping } from "./grouping";
import type { Past } from "./history";
import type { LayerLayout } from "./layout";
import type { Lookup } from "./lookups";

/** A set of users stored as bitmaps: a layer's users, everyone, a snapshot or a list. */
export interface StoredSet {
  readonly allocation: number;
  readonly users: number;
}

export interface MergedSets {
  /** The parts that another part stands for. They are not in everyone. */
  readonly absorbed: StoredSet;
  /** Those and the surviving parts. */
  readonly parts: StoredSet;
}

export interface Everyone extends StoredSet {
  /** The users who have been erased. Sets that were stored earlier may still hold their codes. */
  readonly erased?: StoredSet | undefined;
  /** Whether a rollback or a merge has ever removed users, whom stored sets may still hold too. */
  readonly hasShrunk?: boolean;
  /** Set while some users are merged. */
  readonly merged?: MergedSets | undefined;
}

/**
 * One load's data for one tag or identifier type: a field of an allocation. For the `touched` users of that
 * allocation it overrides all earlier layers, even where it gives them no value.
 */
export interface Layer {
  readonly allocation: number;
  readonly field: number;
  readonly touched: number;
  /** Whether it may still hold erased users. Readers leave them out until their rows are purged. */
  readonly holdsErased?: boolean;
  /** Set for a layer of the past, whose users may have been absorbed since. */
  readonly holdsAbsorbed?: boolean;
  /** Set for a small layer, which Node wrote and which has no table of its own. */
  readonly small?: SmallCell | undefined;
}

export interface TagLayer extends Layer {
  readonly layout: LayerLayout;
}

/** Values that count as one. `keys` holds them all, `key` included. */
export interface Merge {
  readonly into: string;
  readonly key: string;
  readonly keys: readonly string[];
}

export interface CatalogTag extends Readonly<Tag> {
  readonly id: number;
  /** Oldest first. A derived tag has none, and its `users` are counted when asked for. */
  readonly layers: readonly TagLayer[];
  /** Set while its history is kept. */
  readonly past?: Past | undefined;
  readonly definition: TagDefinition | null;
  /** A behaviour tag that counts or adds up: whoever has no value has 0. */
  readonly startsAtZero: boolean;
  /** For a formula tag: the tags that it is worked out from. */
  readonly inputIds: readonly number[];
  /** Every tag that its stored values and its history came from, though it may no longer read them. */
  readonly originIds: readonly number[];
  /** Those of them whose very values it may repeat. */
  readonly repeatedIds: readonly number[];
  /** A tag that is worked out, before its first refresh. It has no meaning yet. */
  readonly isUnbuilt: boolean;
  readonly restrictedAt: Date | null;
  readonly labelsByKey: ReadonlyMap<string, string>;
  readonly mergesByKey: ReadonlyMap<string, Merge>;
  /** Where each value of `order` stands in it. Merged values share a place. */
  readonly placesByKey: ReadonlyMap<string, number>;
}

export type IdentifierForm = "upper" | "lower" | "phone" | "keep";

export interface CatalogIdentifierType {
  readonly id: number;
  readonly key: string;
  readonly name: string;
  readonly form: IdentifierForm;
  /** Set for the twin, such as `email:md5`, that holds a type's identifiers that came already hashed. */
  readonly hash: Hash | null;
  readonly layers: readonly Layer[];
}

export interface CatalogAudience {
  readonly id: string;
  readonly name: string;
  readonly version: number;
  /** For stored members this is a rule that names the audience itself, so that readers need only one path. */
  readonly rule: RuleContent;
  readonly members?: StoredSet;
  readonly archived: boolean;
  readonly locked?: boolean;
  /** While it is locked: the name of its owner, if it has one who can still sign in to unlock it. */
  readonly lockOwner?: string | null;
  /** The tags that its stored members were chosen by. It is hidden if one is restricted, but they can be deleted. */
  readonly tagIds?: readonly number[];
  /** The audience IDs of the holdouts that packages of its stored members must leave out. */
  readonly holdoutIds?: readonly string[];
  /** For a holdout, or a copy of one: the ID of the holdout's own audience. */
  readonly holdoutOf?: string | null;
  /** For an arm: the delivery that adds users to it, for as long as that exists. */
  readonly deliveryId?: string | null;
  /** For a place: the priority group that writes its rule. */
  readonly groupId?: string | null;
}

export interface CatalogWorkspace {
  readonly revision: number;
  readonly timeZone: string;
  readonly defaultCountry: string | null;
  readonly defaultEncoding: string;
  readonly synthetic: boolean;
  /** True from a restore until someone resumes it. Meanwhile no schedule runs and no webhook is called. */
  readonly paused: boolean;
  readonly publishedAt: string | null;
  /** Until something is published this is allocation 0, which has no rows. */
  readonly everyone: Everyone;
  /**
   * Changes when everyone's members change, and never returns to an earlier value as its allocation may. Everyone only
   * grows between erasures, rollbacks and merges, so its size and the numbers of those tell one state from another.
   */
  readonly everyoneStamp: string;
  /** Changes with each erasure, rollback, merge and undo, and with no load. */
  readonly removalsStamp: string;
  readonly erasures: number;
  /** Unset until the first merge. */
  readonly grouping: Grouping | undefined;
  readonly retentionDays: number;
  /** The consent rule of each preset that has one. */
  readonly consent: ReadonlyMap<string, RuleContent>;
  /** Every published user's code is below this. */
  readonly codeEnd: number;
  /** A secret, by which typed SQL's number for a user is made from their code. */
  readonly numberingKeys: readonly number[];
  readonly events: CatalogEvents;
  /** The loaded lookup tables, by name. */
  readonly lookups: ReadonlyMap<string, Lookup>;
}

/** What an actor's view of the catalog leaves out. */
export interface Hidden {
  readonly tagIds: number[];
  readonly tagKeys: string[];
  readonly audienceIds: string[];
  /** When a tag was last restricted. */
  readonly since: Date;
}

export interface Secrets {
  /** Restricted tags that were deleted. Old versions of audiences, jobs and the audit log still name them. */
  readonly deletedRestricted: readonly Pick<CatalogTag, "id" | "key" | "restrictedAt">[];
  readonly whole?: Catalog;
  readonly hidden?: Hidden;
}

/** One catalog hands most of its lists on to the next, so each list is indexed once. */
function indexer<Entry>(
  keyOf: (entry: Entry) => string,
): (list: readonly Entry[]) => ReadonlyMap<string, Entry> {
  const known = new WeakMap<readonly Entry[], ReadonlyMap<string, Entry>>();
  return (list) => {
    const index = known.get(list) ?? new Map(list.map((entry) => [keyOf(entry), entry]));
    known.set(list, index);
    return index;
  };
}

const indexByKey = indexer<CatalogTag>(({ key }) => foldName(key));
const indexById = indexer<CatalogAudience>(({ id }) => id);
const indexByName = indexer<CatalogAudience>(({ name }) => foldName(name));

/** The published state at one moment. A reader holds one from start to end, and so never sees half an import. */
export class Catalog {
  private readonly tagsByKey: ReadonlyMap<string, CatalogTag>;
  private readonly audiencesById: ReadonlyMap<string, CatalogAudience>;
  private readonly audiencesByName: ReadonlyMap<string, CatalogAudience>;

  constructor(
    readonly workspace: CatalogWorkspace,
    readonly tags: readonly CatalogTag[],
    readonly identifierTypes: readonly CatalogIdentifierType[],
    readonly audiences: readonly CatalogAudience[],
    readonly secrets: Secrets,
  ) {
    this.tagsByKey = indexByKey(tags);
    this.audiencesById = indexById(audiences);
    this.audiencesByName = indexByName(audiences);
  }

  /** The catalog with what the actor may not see. Use it to keep keys unique and to find dependants, never to show. */
  get whole(): Catalog {
    return this.secrets.whole ?? this;
  }

  get hidden(): Hidden | undefined {
    return this.secrets.hidden;
  }

  findTag(key: string): CatalogTag | undefined {
    return this.tagsByKey.get(foldName(key));
  }

  findAudience(nameOrId: string): CatalogAudience | undefined {
    return this.audiencesById.get(nameOrId) ?? this.audiencesByName.get(foldName(nameOrId));
  }

  requireTag(key: string): CatalogTag {
    const tag = this.findTag(key);
    if (!tag) throw new CorralError("tag.notFound", { tag: key });
    return tag;
  }

  /** Refuses a tag that has dimensions or no data yet, for callers that need one value or one list for each user. */
  requirePlainTag(key: string): CatalogTag {
    const tag = this.requireTag(key);
    if (tag.dimensions.length > 0) throw new CorralError("tag.hasDimensions", { tag: tag.key });
    if (tag.isUnbuilt) throw new CorralError("rule.unbuiltTag", { tag: tag.key, node: "query" });
    return tag;
  }

  requireAudience(nameOrId: string): CatalogAudience {
    const audience = this.findAudience(nameOrId);
    if (!audience) throw new CorralError("audience.notFound", { audience: nameOrId });
    return audience;
  }

  requireIdentifierType(key: string): CatalogIdentifierType {
    const type = this.identifierTypes.find((candidate) => candidate.key === foldName(key));
    if (!type) {
      const known = this.identifierTypes.flatMap(({ key, hash }) => (hash ? [] : key)).join(", ");
      throw new CorralError("identifier.unknownType", { type: key, known });
    }
    return type;
  }

  /** Of the type and its hashed twins, those that were imported. */
  loadedForms(type: CatalogIdentifierType): CatalogIdentifierType[] {
    return this.identifierTypes.filter(
      ({ key, layers }) =>
        layers.length > 0 && (key === type.key || key.startsWith(`${type.key}:`)),
    );
  }
}

/** The key by which rules and outputs name the type: `email` for its twin `email:md5` too. */
export function plainKeyOf({ key }: Pick<CatalogIdentifierType, "key">): string {
  return key.split(":")[0] ?? key;
}

export function storedSetOf({ id, users }: { id: number; users: bigint }): StoredSet {
  return { allocation: id, users: Number(users) };
}
