// Takes users out of tags' layers, for when they leave everyone without being erased. No layer may outlast them.

import { swapLayers } from "#engine/layers/compaction/job";
import { writeMerged } from "#engine/layers/compaction/write";
import { findUntouched } from "#engine/layers/erased";
import { putDay, writeWithoutErased } from "#engine/layers/history/upkeep";
import { Run } from "#engine/layers/run";
import { measureLayers } from "#engine/layers/totals";
import { openWorkbench, type Workbench } from "#engine/layers/workbench";
import { Catalog, type CatalogTag, type StoredSet, type TagLayer } from "#kernel/catalog/catalog";
import type { PastDay } from "#kernel/catalog/history";
import type { Transaction } from "#platform/db/types";
import { isWorkedOut } from "#shared/tags";

/** Part of a transaction that changes the catalog. It puts new layers in the place of old ones. */
type Swap = (transaction: Transaction) => Promise<void>;

function asHoldingErased(layers: readonly TagLayer[]): TagLayer[] {
  return layers.map((layer) => ({ ...layer, holdsErased: true }));
}

async function rewritePresent(bench: Workbench, tag: CatalogTag): Promise<Swap> {
  const { catalog, stores, options } = bench;
  const merge = {
    allocations: tag.layers.map(({ allocation }) => allocation),
    tags: [{ ...tag, layers: asHoldingErased(tag.layers) }],
    identifierTypes: [],
  };
  const written = await writeMerged(bench, merge);
  const { allocation, users: touched } = written;
  const layers = written.tags.map(({ field, layout }) => ({ allocation, field, layout, touched }));
  const data = await measureLayers(stores.warehouse, catalog, layers, options);
  return async (transaction) => {
    await transaction.tag.update({ where: { id: tag.id }, data });
    await swapLayers(transaction, merge, written, catalog.workspace.erasures);
  };
}

async function rewriteDay(bench: Workbench, tag: CatalogTag, own: PastDay): Promise<Swap> {
  const layer = await writeWithoutErased(bench, tag, asHoldingErased(own.layers));
  return (transaction) => putDay(transaction, bench.catalog, tag, own, layer, own.isWhole);
}

/** It remembers what it has written, so it can be asked ahead of a lock and again under it. */
export class LayersWithout {
  private readonly swaps = new Map<string, Swap | undefined>();
  /** One whose catalog counts the users among the erased, whom a merge leaves out. */
  private erasing: Run | undefined;

  constructor(
    private readonly run: Run,
    private readonly users: StoredSet,
  ) {}

  /** For the present values of worked-out tags, and for every tag's past. */
  async write({ whole: catalog }: Catalog): Promise<Swap[]> {
    const present = catalog.tags.filter(({ source }) => isWorkedOut(source));
    const stacks = [
      ...present.map((tag) => ({ tag, layers: tag.layers, day: undefined })),
      ...catalog.tags.flatMap(
        (tag) => tag.past?.days.map((day) => ({ tag, layers: day.layers, day })) ?? [],
      ),
    ].map((stack) => ({
      ...stack,
      key: [stack.tag.id, stack.day?.id, ...stack.layers.map((own) => own.allocation)].join(),
    }));
    const unknown = stacks.filter(({ key }) => !this.swaps.has(key));
    const sets = unknown.flatMap(({ layers }) =>
      layers.map(({ allocation, touched }) => ({ allocation, users: touched })),
    );
    const untouched = new Set(
      await findUntouched(this.run, sets, this.run.sets.stored(this.users)),
    );
    for (const { key, tag, layers, day } of unknown) {
      const isClear = layers.every(({ allocation }) => untouched.has(allocation));
      this.swaps.set(key, isClear ? undefined : await this.rewrite(tag, day));
    }
    return stacks.flatMap(({ key }) => this.swaps.get(key) ?? []);
  }

  private async rewrite(tag: CatalogTag, day: PastDay | undefined): Promise<Swap> {
    this.erasing ??= await this.openErasing();
    const bench = await openWorkbench(this.erasing, "segment");
    return day ? rewriteDay(bench, tag, day) : rewritePresent(bench, tag);
  }

  private async openErasing(): Promise<Run> {
    const { run } = this;
    const { sets } = run;
    const { workspace, tags, identifierTypes, audiences, secrets } = run.catalog.whole;
    const erased = await run.store("scratch", sets.merge([sets.erased, sets.stored(this.users)]));
    const pretended = { ...workspace, everyone: { ...workspace.everyone, erased } };
    const catalog = new Catalog(pretended, tags, identifierTypes, audiences, secrets);
    return new Run(run, catalog, run.draft, run.files);
  }
}
