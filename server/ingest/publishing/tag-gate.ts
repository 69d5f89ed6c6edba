import type { Outcome, Terms } from "#engine/layers/outcome";
import { type Run, withRunOn } from "#engine/layers/run";
import { selectTotals } from "#engine/layers/totals";
import type { Catalog, CatalogTag, StoredSet } from "#kernel/catalog/catalog";
import type { WriteContext } from "#kernel/jobs/context";
import { isWorkedOut, TRACKING_SOURCE } from "#shared/tags";
import { nodeId } from "#shared/tasks";
import type { Examination, Subject } from "../quality/data";
import { type Passage, passGate, UNCHECKED } from "../quality/gate";
import { type Finding, judge, runsWithLoad } from "../quality/judge";
import { EVERY_TAG, loadRules, type Rule, rulesOn } from "../quality/rules";
import { TagData } from "../quality/tag-data";

function isSlow({ test }: Rule): boolean {
  return test.type === "sql" || test.type === "consistent";
}

function subjectOf(
  examination: Examination,
  served: CatalogTag,
  coming: Outcome["tags"][number],
  everyone: StoredSet,
  isPartial: boolean,
): Subject {
  const { incoming, layers, users } = coming;
  const { kind, caseSensitive, multiple, dimensions = [] } = incoming;
  const { stores, catalog } = examination;
  const data = new TagData(examination, {
    tag: {
      ...served,
      kind,
      caseSensitive,
      layers,
      dimensions: [...dimensions],
      multiple: multiple || (isPartial && served.multiple),
    },
    everyone: { ...everyone, erased: catalog.workspace.everyone.erased },
    totals: () => selectTotals(stores.warehouse, catalog, layers),
    users: async () => users,
  });
  const before = TagData.served(examination, served);
  return {
    id: nodeId("tag", served.id),
    data,
    before,
    isPartial,
    lost: () => data.lostSince(before),
  };
}

/**
 * Judges a new layer by the quality rules before it is published. A new tag has no rules, and nothing to be
 * compared with.
 */
export class TagGate {
  private rehearsed: Finding[] = [];

  private constructor(
    private readonly context: WriteContext,
    private readonly publication: Terms,
    private readonly keys: readonly string[],
    private readonly rules: readonly Rule[] | undefined,
  ) {}

  /** Tracking is never held: its senders have no other copy of what they sent. */
  static async open(
    context: WriteContext,
    publication: Terms,
    tags: readonly { name: string }[],
  ): Promise<TagGate> {
    const { source, quality, isContinuous = false } = publication;
    const keys = tags.map(({ name }) => name);
    if (keys.length === 0 || source.type === TRACKING_SOURCE || quality === "skip")
      return new TagGate(context, publication, keys, undefined);
    const { whole } = await context.stores.catalog.read();
    const subjects = keys
      .flatMap((key) => whole.findTag(key) ?? [])
      .map(({ id }) => nodeId("tag", id));
    const rules = await loadRules(context.stores.db, subjects);
    return new TagGate(
      context,
      publication,
      keys,
      rules.filter((rule) => runsWithLoad(rule, isContinuous)),
    );
  }

  /** Publishing makes tracking wait, so rules that may take long are judged ahead of it. */
  async rehearse(foresee: (run: Run) => Promise<Outcome>): Promise<void> {
    if (!this.rules?.some((rule) => rule.enabled && isSlow(rule))) return;
    const { context } = this;
    const catalog = await context.stores.catalog.read();
    this.rehearsed = await withRunOn(context, catalog, async (run) =>
      this.judgeTags(this.examine(catalog), await foresee(run), isSlow),
    );
  }

  async pass(catalog: Catalog, outcome: Outcome): Promise<Passage> {
    if (!this.rules) return UNCHECKED;
    const { source, isContinuous = false, quality, absorbed } = this.publication;
    const examination = this.examine(catalog);
    const findings = await this.judgeTags(examination, outcome, (rule) => !isSlow(rule));
    const served = this.served(examination);
    const tags = served.map(({ id }) => nodeId("tag", id));
    const isRefresh = isWorkedOut(source);
    const load = {
      owner: isRefresh ? tags[0] : source.id && nodeId("source", source.id),
      name: (isRefresh && served[0]?.key) || source.name,
      // A merge outdates no held file.
      tags: absorbed ? [] : tags,
      isContinuous,
      isOverridden: quality === "override",
    };
    return passGate(this.context, examination, load, [...findings, ...this.rehearsed]);
  }

  private examine({ whole }: Catalog): Examination {
    return { stores: this.context.stores, catalog: whole, signal: this.context.signal };
  }

  private served({ catalog }: Examination): CatalogTag[] {
    return this.keys.flatMap((key) => catalog.findTag(key) ?? []);
  }

  private async judgeTags(
    examination: Examination,
    outcome: Outcome,
    isWanted: (rule: Rule) => boolean,
  ): Promise<Finding[]> {
    const { source, absorbed } = this.publication;
    // A merge loses no value, however few users are left to have them.
    const builtIn = isWorkedOut(source) || absorbed ? undefined : EVERY_TAG;
    const findings: Finding[] = [];
    for (const coming of outcome.tags) {
      const tag = examination.catalog.findTag(coming.incoming.name);
      if (!tag) continue;
      const rules = rulesOn(this.rules ?? [], nodeId("tag", tag.id), builtIn).filter(isWanted);
      if (rules.length === 0) continue;
      const subject = subjectOf(
        examination,
        tag,
        coming,
        outcome.everyone,
        !this.publication.replace,
      );
      for (const rule of rules) findings.push(await judge(examination, rule, subject, "load"));
    }
    return findings;
  }
}
