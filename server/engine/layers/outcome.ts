// A layer that has been written, and what publishing it would make of the tags and of everyone.
import type {
  Catalog,
  CatalogIdentifierType,
  CatalogWorkspace,
  Layer,
  StoredSet,
  TagLayer,
} from "#kernel/catalog/catalog";
import type { LayerLayout } from "#kernel/catalog/layout";
import type { SmallCell } from "#platform/warehouse/schema";
import type { Sql } from "#platform/warehouse/sql";
import type { Tag, TagKind } from "#shared/tags";
import { countInEngine, storeSet } from "../counts/evaluate";
import type { Batch } from "../event-store/batches";
import { throughLayers, touchedBy, withAnyValue } from "../rules/layers";
import { SetBuilder } from "../rules/sets";
import type { Run } from "./run";
import { writeTotals } from "./totals";

export interface NewLayerTag {
  readonly name: string;
  readonly field: number;
  readonly kind: TagKind;
  readonly multiple: boolean;
  readonly caseSensitive: boolean;
  readonly dimensions?: readonly string[];
  readonly layout: LayerLayout;
  readonly small?: SmallCell | undefined;
  /** The parts of merged users whose own values count as changed, though they are the same. */
  readonly renewed?: ReadonlySet<number> | undefined;
}

/** Where a load must leave published values alone. These are scratch tables of its allocation, on the first shard. */
export interface Reservations {
  /** The `code` of each user who has a rejected row. */
  readonly rejected?: Sql | undefined;
  /** In these fields, a user's values change only for each `code`, `field` and `combination` of the table. */
  readonly said?: { readonly fields: readonly number[]; readonly table: Sql } | undefined;
  /** Values from rows that are not loaded. They count only where they withdraw consent. */
  readonly offers?: Sql | undefined;
}

/** The layers of one load, which share an allocation. They are completely written, and no reader knows of them yet. */
export interface NewLayer extends StoredSet {
  /** The workspace as it was when the rows were read. */
  readonly readAt: CatalogWorkspace;
  readonly tags: readonly NewLayerTag[];
  readonly identifiers: readonly { readonly field: number; readonly type: CatalogIdentifierType }[];
  readonly reservations?: Reservations | undefined;
  readonly isSmall?: boolean;
  /** It has no tags, and only adds the users of events that are published with it. */
  readonly isOfEvents?: boolean;
  /** The batch of those events. */
  readonly eventBatch?: number;
}

/** What a load has written for the parts of merged users, beside its layers. */
export interface PartsChange {
  readonly batch: Batch;
  /** By name: the IDs that its new tags must get. */
  readonly tagIds: ReadonlyMap<string, number>;
}

/** A second layer, with the same fields, that goes on top of a new one to put back what that must not change. */
export interface Amendment extends NewLayer {
  /** The users whose consent it withdraws. */
  readonly withdrawals: number;
  /** The users whose standing withdrawal the new layer would have undone. */
  readonly kept: number;
}

export interface Publication {
  readonly newLayer: NewLayer;
  readonly amendment?: Amendment | undefined;
  readonly parts?: PartsChange | undefined;
  /** Set for a merge or an undo: the parts that are absorbed afterwards. Its tags keep their source. */
  readonly absorbed?: StoredSet | undefined;
  /** For a FROM clause: the standing withdrawals that the new layer agrees with. */
  readonly carried?: Sql | undefined;
  /** It only withdraws consents. Its tags keep their source and the time of their last load. */
  readonly onlyWithdraws?: boolean;
  /** Whether users outside the new layer lose its tags and identifiers. */
  readonly replace: boolean;
  readonly source: Tag["source"];
  /** One of a stream's many small updates. Work that runs on a change reacts to these at the pace of tracking. */
  readonly isContinuous?: boolean;
  /** Whether to record what it takes to roll it back. */
  readonly isUndoable?: boolean | undefined;
  /** `override` publishes it whatever the quality rules find, and `skip` does not ask them. */
  readonly quality?: "override" | "skip" | undefined;
}

/** How a load is to be published, whatever it holds. */
export type Terms = Omit<Publication, "newLayer" | "amendment" | "carried" | "parts">;

/** What publishing will make true, worked out against one state of the catalog. */
export interface Outcome {
  /** It stays the same allocation if nobody comes or goes. */
  readonly everyone: StoredSet;
  /** Whether some of the new layer's users were erased while it was written. */
  readonly holdsErased: boolean;
  /** The layers of its tags and identifier types that it leaves nothing of, or replaces. */
  readonly outgoing: readonly Layer[];
  /** Those among them whose every identifier it repeats. */
  readonly repeated?: readonly Layer[];
  readonly tags: readonly {
    incoming: NewLayerTag;
    layers: readonly TagLayer[];
    users: number;
    valueCount: number;
  }[];
}

export function layersOfAmendment(amendment: NewLayer | undefined, field: number): TagLayer[] {
  const tag = amendment?.tags.find((own) => own.field === field);
  if (!amendment || !tag) return [];
  return [
    { allocation: amendment.allocation, field, touched: amendment.users, layout: tag.layout },
  ];
}

export async function foresee(
  run: Run,
  catalog: Catalog,
  { newLayer, amendment, replace, absorbed: regrouped }: Publication,
): Promise<Outcome> {
  const { stores, signal } = run;
  const { warehouse } = stores;
  const { codeEnd, everyone: before } = catalog.workspace;
  const { erased } = before;
  // Sets are simplified as parts of everyone, which the new layer is not yet. So they are built on a stand-in.
  const sets = new SetBuilder({ allocation: -1, users: before.users + newLayer.users, erased });

  const published = (tag: NewLayerTag): readonly TagLayer[] =>
    catalog.whole.findTag(tag.name)?.layers ?? [];
  const earlier: Layer[] = [
    ...newLayer.tags.flatMap(published),
    ...newLayer.identifiers.flatMap(({ type }) => catalog.requireIdentifierType(type.key).layers),
  ];
  const leftOver = earlier.map((layer) =>
    replace ? sets.nobody : sets.except(touchedBy(sets, layer), sets.stored(newLayer)),
  );
  const kept = sets.notErased(newLayer);
  const absorbed = regrouped ?? before.merged?.absorbed;
  const outside = absorbed ? sets.stored(absorbed) : sets.nobody;
  const changing = [
    sets.except(sets.except(kept, sets.stored(before)), outside),
    regrouped ? sets.and([sets.stored(before), outside]) : sets.nobody,
  ];
  const [keptUsers, changed = 0, ...remaining] = await countInEngine(
    warehouse,
    [kept, sets.or(changing), ...leftOver],
    codeEnd,
    { signal },
  );
  const holdsErased = keptUsers !== newLayer.users;
  const outgoing = new Set(earlier.filter((_, index) => remaining[index] === 0));
  const everyone =
    changed === 0
      ? before
      : await storeSet(
          warehouse,
          sets.except(sets.merge([sets.stored(before), kept]), outside),
          await run.draft("everyone"),
          codeEnd,
          { signal },
        );

  const stacks = newLayer.tags.map((tag) => [
    ...published(tag).filter((layer) => !outgoing.has(layer)),
    {
      allocation: newLayer.allocation,
      field: tag.field,
      touched: newLayer.users,
      holdsErased,
      layout: tag.layout,
    },
    ...layersOfAmendment(amendment, tag.field),
  ]);
  const holders = stacks.map((layers) =>
    throughLayers(sets, layers, (layer) => withAnyValue(sets, layer)),
  );
  const users = await countInEngine(warehouse, holders, codeEnd, { signal });
  const valueCounts = await writeTotals(
    warehouse,
    { ...everyone, erased },
    (amendment ?? newLayer).allocation,
    stacks,
    { signal },
  );
  return {
    everyone,
    holdsErased,
    outgoing: [...outgoing],
    tags: newLayer.tags.map((incoming, id) => ({
      incoming,
      layers: stacks[id] ?? [],
      users: users[id] ?? 0,
      valueCount: valueCounts[id] ?? 0,
    })),
  };
}
