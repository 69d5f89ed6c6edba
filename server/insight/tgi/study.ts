// Settles who is compared, on one catalog, before any value is counted.

import { hash } from "node:crypto";
import { countSets } from "#engine/counts/count";
import { whileWaiting } from "#engine/counts/options";
import { planRules } from "#engine/counts/plan";
import { resolveRules } from "#engine/rules/resolve";
import type { SetBuilder, SetNode } from "#engine/rules/sets";
import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import { tagsBehind } from "#kernel/catalog/uses";
import type { Stores } from "#kernel/stores";
import { findPersonalTags, refuseGuardedTags } from "#library/personal/tags";
import { countNodes } from "#library/tags/computed";
import { labelOf } from "#library/tags/labels";
import type { StatementOptions } from "#platform/warehouse/shard";
import { ruleOfTrait, type Subject, type TgiValue, type Trait } from "#shared/reports";
import type { RuleContent, RuleNode } from "#shared/rule";
import { definingTags, findCriteria } from "./defining";
import type { Counts, Frame, MeasuredTag } from "./measurement";
import { type Edges, nameRange } from "./ranges";

const USUAL_MINIMUM = 10;

export interface Study {
  /** Its catalog is this study's, whatever is published meanwhile. */
  readonly stores: Stores;
  readonly catalog: Catalog;
  readonly signal: AbortSignal | undefined;
  /** For the statements that read every value. */
  readonly options: StatementOptions;
  readonly sets: SetBuilder;
  /** In the order of `Counts`, after everyone. */
  readonly groups: readonly SetNode[];
  readonly frame: Omit<Frame, "tags">;
  /** Values that fewer users have, in all, are left out. */
  readonly fewestUsers?: number;
}

async function definingKeysOf(
  { db }: Stores,
  catalog: Catalog,
  roots: readonly RuleNode[],
): Promise<string[]> {
  const rules = roots.map((root): RuleContent => ({ version: 1, root }));
  return definingTags(catalog, await findCriteria(db, catalog, rules)).map(({ key }) => key);
}

/** It changes with the rule, and with any audience or derived tag that the rule reaches. */
function fingerprintOf(catalog: Catalog, { root }: RuleContent): string {
  const { conditions, audiences } = resolveRules(catalog, [root]);
  const reached = [
    ...[...audiences.values()].map(({ rule, members, version }) => (members ? version : rule)),
    // A condition on a past day has a copy of the definition, with that day written in.
    ...[...conditions.values()].flatMap(({ tag }) => catalog.findTag(tag.key)?.definition ?? []),
  ];
  return hash("sha256", JSON.stringify([root, reached]), "base64url");
}

function describeTrait(catalog: Catalog, trait: Trait): TgiValue {
  const tag = catalog.requirePlainTag(trait.tag);
  return "range" in trait
    ? { tag: tag.key, value: nameRange(trait.range), range: trait.range }
    : { tag: tag.key, value: trait.value, ...labelOf(tag, trait.value) };
}

export async function openStudy(
  stores: Stores,
  subject: Subject,
  signal: AbortSignal | undefined,
): Promise<Study> {
  const catalog = await stores.catalog.read();
  const chosen = [...new Set(subject.audiences.map((name) => catalog.requireAudience(name)))];
  const baseline =
    subject.baseline === undefined ? undefined : catalog.requireAudience(subject.baseline);
  const within = subject.within?.map((trait) => describeTrait(catalog, trait)) ?? [];
  await refuseGuardedTags(
    stores,
    catalog,
    within.map(({ tag }) => catalog.requireTag(tag)),
  );
  const traits = subject.within?.map(ruleOfTrait) ?? [];
  const common = [...traits, ...(baseline ? [baseline.rule.root] : [])];

  const roots = [...chosen.map(({ rule }) => rule.root), ...common];
  const options = whileWaiting(signal);
  const { sets, toSet, warnings } = await planRules(stores, catalog, roots, options);
  const members = chosen.map(({ rule }) => sets.and([rule.root, ...traits].map(toSet)));
  const reference = baseline && toSet(baseline.rule.root);
  const groups = reference
    ? [...members, reference, ...members.map((set) => sets.and([set, reference]))]
    : members;
  const sizes = await countSets(stores, catalog, sets.everyone, groups, signal, "report");

  const defining = await Promise.all(
    chosen.map(({ rule }) => definingKeysOf(stores, catalog, [rule.root, ...common])),
  );
  const { revision, publishedAt, everyone } = catalog.workspace;
  const frame = {
    dataVersion: { revision, publishedAt, countedAt: new Date().toISOString() },
    audiences: chosen.map(({ id, name, version, rule }, index) => ({
      id,
      name,
      version,
      fingerprint: fingerprintOf(catalog, rule),
      minimumCount:
        subject.minimumCount ??
        Math.max(1, Math.min(USUAL_MINIMUM, Math.floor((sizes[index] ?? 0) / 20))),
      definingTags: defining[index] ?? [],
    })),
    baseline: baseline
      ? { id: baseline.id, name: baseline.name, fingerprint: fingerprintOf(catalog, baseline.rule) }
      : null,
    within,
    sizes: [everyone.users, ...sizes],
    warnings,
  };
  const pinned = { read: async () => catalog, invalidate: () => stores.catalog.invalidate() };
  return { stores: { ...stores, catalog: pinned }, catalog, signal, options, sets, groups, frame };
}

export function countInGroups(study: Study, nodes: readonly RuleNode[]): Promise<Counts[]> {
  return countNodes(study.stores, study.catalog, nodes, study);
}

/** The tags that a report covers unless it names some. Like identifiers, personal ones are not among them. */
export async function activeTags({ stores, catalog }: Study): Promise<CatalogTag[]> {
  const tags = catalog.tags.filter(
    ({ state, dimensions, isUnbuilt }) =>
      state === "active" && dimensions.length === 0 && !isUnbuilt,
  );
  const personal = await findPersonalTags(stores, catalog, tags);
  return tags.filter((tag) => !personal.includes(tag));
}

/** Those who have each tag. A tag that everyone has needs no statement. */
async function countHolders(study: Study, tags: readonly CatalogTag[]): Promise<Counts[]> {
  const isComplete = ({ layers }: CatalogTag): boolean => {
    const newest = layers.at(-1);
    const { users } = study.catalog.workspace.everyone;
    return !!newest && !newest.holdsErased && newest.layout.users === users;
  };
  const partial = tags.filter((tag) => !isComplete(tag));
  const nodes = partial.map(({ key }): RuleNode => ({ type: "has", tag: key }));
  const counted = nodes.length > 0 ? await countInGroups(study, nodes) : [];
  return tags.map((tag) => counted[partial.indexOf(tag)] ?? study.frame.sizes);
}

export async function measureTags(
  study: Study,
  tags: readonly CatalogTag[],
  edges: Edges,
  withHolders: boolean,
): Promise<MeasuredTag[]> {
  const holders = withHolders ? await countHolders(study, tags) : [];
  return tags.map((tag, index) => ({
    key: tag.key,
    name: tag.name,
    kind: tag.kind,
    multiple: tag.multiple,
    valueCount: tag.valueCount,
    builtOn: tagsBehind(study.catalog, tag).map(({ id }) => id),
    edges: edges.get(tag.id)?.map((edge) => edge.toFixed()) ?? [],
    holders: holders[index],
  }));
}
