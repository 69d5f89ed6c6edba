// Restricted tags are kept secret in one place: whoever lacks the scope is given a catalog without them.

import { nodesOf, type RuleContent, tagsOf } from "#shared/rule";
import { foldName } from "#shared/text";
import type { Actor } from "../actor/actor";
import type { CatalogReader } from "./cache";
import { Catalog, type CatalogTag } from "./catalog";
import { isTag, originIdsOf, withDependants } from "./uses";

const views = new WeakMap<Catalog, Catalog>();

function withoutRestricted(whole: Catalog): Catalog {
  const restricted = whole.tags.filter((tag) => tag.restricted);
  const { deletedRestricted } = whole.secrets;
  if (restricted.length + deletedRestricted.length === 0) return whole;

  const secretIds = new Set([...restricted, ...deletedRestricted].map(({ id }) => id));
  const fromSecrets = [...whole.tags, ...whole.audiences].filter((entry) =>
    originIdsOf(entry).some((id) => secretIds.has(id)),
  );
  const entries = withDependants(whole, [...restricted, ...fromSecrets]);
  const tags = [...entries].filter(isTag);
  const keys = [...tags, ...deletedRestricted.filter(({ key }) => !whole.findTag(key))];
  const moments = [...restricted, ...deletedRestricted].map((tag) => tag.restrictedAt?.getTime());
  const hidden = {
    tagIds: [...tags, ...deletedRestricted].map(({ id }) => id),
    tagKeys: keys.map(({ key }) => key),
    audienceIds: [...entries].flatMap((entry) => (isTag(entry) ? [] : entry.id)),
    since: new Date(Math.max(...moments.map((moment) => moment ?? 0))),
  };
  return new Catalog(
    whole.workspace,
    whole.tags.filter((tag) => !entries.has(tag)),
    whole.identifierTypes,
    whole.audiences.filter((audience) => !entries.has(audience)),
    { deletedRestricted: [], whole, hidden },
  );
}

function openView(whole: Catalog): Catalog {
  const view = views.get(whole) ?? withoutRestricted(whole);
  views.set(whole, view);
  return view;
}

/** Without the scope: no restricted tag, and no derived tag or audience that is built on one. */
export function catalogFor(actor: Actor, { whole }: Catalog): Catalog {
  return actor.scopes.includes("tags:restricted") ? whole : openView(whole);
}

/** Whether the tag is restricted, itself or through what it is built on or came from. */
export function isSecret({ whole }: Catalog, { id }: CatalogTag): boolean {
  return !!openView(whole).hidden?.tagIds.includes(id);
}

/** The stores that a procedure, a route or a job is handed. */
export function storesFor<Held extends { catalog: CatalogReader }>(
  actor: Actor,
  stores: Held,
): Held {
  const catalog: CatalogReader = {
    read: async () => catalogFor(actor, await stores.catalog.read()),
    invalidate: () => stores.catalog.invalidate(),
  };
  return { ...stores, catalog, guardsPersonal: !actor.scopes.includes("identifiers:read") };
}

/** Whether any of the nodes names a hidden tag or audience, for rules and drawings that the catalog does not hold. */
export function namesHidden({ hidden }: Catalog, nodes: readonly object[]): boolean {
  if (!hidden) return false;
  const keys = new Set(hidden.tagKeys.map(foldName));
  const ids = new Set(hidden.audienceIds);
  return nodes.some(
    (node) =>
      tagsOf(node).some((key) => keys.has(foldName(key))) ||
      ("audience" in node && ids.has(String(node.audience))),
  );
}

export function isRuleHidden(catalog: Catalog, rule: RuleContent | null): boolean {
  return !!catalog.hidden && !!rule && namesHidden(catalog, nodesOf(rule.root));
}
