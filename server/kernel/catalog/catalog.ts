import { CorralError } from "../../shared/errors";
import type { Hash } from "../../shared/identifiers";
import type { RuleContent } from "../../shared/rule";
import type { Tag, TagDefinition } from "../../shared/tags";
import { foldName } from "../../shared/text";
import type { CatalogEvents } from "./events";
import type { LayerLayout } from "./layout";
import type { Lookup } from "./lookups";

/** A set of users stored as bitmaps: a version's own users, everyone, a snapshot or a list. */
export interface StoredSet {
  readonly allocation: number;
  readonly users: number;
}

export interface Everyone extends StoredSet {
  /** Those who have left it. Sets that were stored earlier may still hold their codes. */
  readonly erased?: StoredSet | undefined;
}

/** One field of one version. It speaks for the users in `touched`, whether or not they have a value. */
export interface Layer {
  readonly allocation: number;
  readonly field: number;
  readonly touched: number;
  /** It may hold erased users, until their rows are purged. Readers mask them meanwhile. */
  readonly holdsErased?: boolean;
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
  readonly definition: TagDefinition | null;
  /** A behaviour tag that counts or adds up: whoever has no value has 0. */
  readonly startsAtZero: boolean;
  /** A behaviour tag before its first refresh. It has no meaning yet. */
  readonly isUnbuilt: boolean;
  readonly restrictedAt: Date | null;
  readonly labelsByKey: ReadonlyMap<string, string>;
  readonly mergesByKey: ReadonlyMap<string, Merge>;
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
  /** For stored members, the rule that names the audience itself, so every reader treats both alike. */
  readonly rule: RuleContent;
  readonly members?: StoredSet;
  readonly archived: boolean;
  /** The tags that its stored members were chosen by. It is as secret as they are, but does not need them. */
  readonly tagIds?: readonly number[];
  /** The holdouts that its stored members were set against, by their audiences. */
  readonly holdoutIds?: readonly string[];
  /** For a holdout, or a copy of one: the ID of the holdout's own audience. */
  readonly holdoutOf?: string | null;
  /** For an arm, while its delivery still adds to it. */
  readonly deliveryId?: string | null;
}

export interface CatalogWorkspace {
  readonly revision: number;
  readonly timeZone: string;
  readonly defaultCountry: string | null;
  readonly defaultEncoding: string;
  readonly synthetic: boolean;
  /** Since it was restored: no schedule runs, and no webhook is called. */
  readonly paused: boolean;
  readonly publishedAt: string | null;
  /** Version 0, which has no rows, until something is published. */
  readonly everyone: Everyone;
  /**
   * Changes whenever its members do, but unlike its version not with every load. Between
   * erasures and rollbacks it only grows, so their numbers and its size tell one state from another.
   */
  readonly everyoneStamp: string;
  readonly erasures: number;
  readonly retentionDays: number;
  /** By preset. */
  readonly consent: ReadonlyMap<string, RuleContent>;
  /** Every published user's code is below this. */
  readonly codeEnd: number;
  readonly events: CatalogEvents;
  /** By name. */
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
  /** Old versions, jobs and the audit log still name these. */
  readonly deletedRestricted: readonly Pick<CatalogTag, "id" | "key" | "restrictedAt">[];
  readonly whole?: Catalog;
  readonly hidden?: Hidden;
}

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
    this.tagsByKey = new Map(tags.map((tag) => [foldName(tag.key), tag]));
    this.audiencesById = new Map(audiences.map((audience) => [audience.id, audience]));
    this.audiencesByName = new Map(
      audiences.map((audience) => [foldName(audience.name), audience]),
    );
  }

  /** With what the actor may not see. Only for keeping keys unique and dependants whole; never shown. */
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

  /** For what needs one value a user, or one list of them. */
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

export function storedSetOf({ id, users }: { id: number; users: bigint }): StoredSet {
  return { allocation: id, users: Number(users) };
}
