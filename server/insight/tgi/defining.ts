// The tags in which an audience differs by design. A report sets them apart, and a lookalike does not learn from them.
import { z } from "zod";
import type { Catalog, CatalogAudience, CatalogTag } from "#kernel/catalog/catalog";
import { entriesBehind, isTag, rulesOf, tagsBehind, usesOfRule } from "#kernel/catalog/uses";
import type { Transaction } from "#platform/db/types";
import { originSchema } from "#shared/audiences";
import type { RuleContent } from "#shared/rule";
import { BEHAVIOUR_SOURCE } from "#shared/tags";
import { foldName } from "#shared/text";

/** The tags and events that decide who is in an audience. A lookalike's stored origin has those of its seed, pool and negatives. */
const criteriaSchema = z.object({ tagIds: z.array(z.int()), eventKeys: z.array(z.string()) });
export type Criteria = z.infer<typeof criteriaSchema>;

function mergeCriteria(all: readonly Criteria[]): Criteria {
  return {
    tagIds: [...new Set(all.flatMap(({ tagIds }) => tagIds))],
    eventKeys: [...new Set(all.flatMap(({ eventKeys }) => eventKeys))],
  };
}

/** The event that a behaviour tag sums up, or those that a derived tag's own rules name. */
function eventsOfTag(tag: CatalogTag): string[] {
  if (tag.source.type === BEHAVIOUR_SOURCE) return [foldName(tag.source.name)];
  return rulesOf(tag).flatMap((rule) => usesOfRule(rule).eventKeys);
}

/** What the rules name at any remove, short of stored members. */
function criteriaOfRules(catalog: Catalog, rules: readonly RuleContent[]): Criteria {
  const entries = [...entriesBehind(catalog, rules)];
  const tags = entries.filter(isTag);
  const named = [...rules, ...entries.flatMap(rulesOf)].map(usesOfRule);
  return {
    tagIds: tags.map(({ id }) => id),
    eventKeys: [...named.flatMap(({ eventKeys }) => eventKeys), ...tags.flatMap(eventsOfTag)],
  };
}

/** Stored members have no rule, so their origin says what they were chosen by. */
async function criteriaOfMembers(
  db: Transaction,
  catalog: Catalog,
  audience: CatalogAudience,
  visited: ReadonlySet<string>,
): Promise<Criteria> {
  const { id, version, tagIds = [] } = audience;
  const row = await db.audienceVersion.findUnique({
    where: { audienceId_number: { audienceId: id, number: version } },
    select: { origin: true },
  });
  const origin = originSchema.safeParse(row?.origin).data;
  const own = { tagIds: [...tagIds], eventKeys: [] };
  if (origin?.type === "path") return { ...own, eventKeys: [foldName(origin.event)] };
  // A lookalike's `tagIds` also hold every tag that its model weighed, and those make its portrait.
  if (origin?.type === "lookalike") return criteriaSchema.safeParse(row?.origin).data ?? own;

  const select = { audienceId: true };
  const takenFrom =
    origin?.type === "arm"
      ? await db.delivery.findUnique({ where: { id: origin.deliveryId }, select })
      : origin?.type === "snapshot" &&
        (await db.snapshot.findUnique({ where: { allocationId: origin.snapshotId }, select }));
  const source = takenFrom && catalog.findAudience(takenFrom.audienceId);
  if (!source) return own;
  const inherited = await findCriteria(db, catalog, [source.rule], new Set([...visited, id]));
  const onlyWeighed = tagsBehind(catalog, source).flatMap((tag) =>
    inherited.tagIds.includes(tag.id) ? [] : tag.id,
  );
  return {
    tagIds: tagIds.filter((tagId) => !onlyWeighed.includes(tagId)),
    eventKeys: inherited.eventKeys,
  };
}

/** The tags and events that decide who meets the rules. `visited` ends a walk through an audience's own arms. */
export async function findCriteria(
  db: Transaction,
  catalog: Catalog,
  rules: readonly RuleContent[],
  visited: ReadonlySet<string> = new Set(),
): Promise<Criteria> {
  const found = [criteriaOfRules(catalog, rules)];
  for (const entry of entriesBehind(catalog, rules)) {
    if (isTag(entry) || !entry.members || visited.has(entry.id)) continue;
    const stored = await criteriaOfMembers(db, catalog, entry, visited);
    const tags = catalog.tags.filter(({ id }) => stored.tagIds.includes(id));
    found.push(stored, { tagIds: [], eventKeys: tags.flatMap(eventsOfTag) });
  }
  return mergeCriteria(found);
}

/** Whether the tag is worked out from any of the events, at any remove. */
export function readsEvents(catalog: Catalog, tag: CatalogTag, { eventKeys }: Criteria): boolean {
  const own: RuleContent = { version: 1, root: { type: "has", tag: tag.key } };
  const read = criteriaOfRules(catalog, [own]).eventKeys;
  return read.some((key) => eventKeys.includes(key));
}

/** The criteria's own tags, those worked out from their events, and the derived and formula tags that only restate them. */
export function definingTags(catalog: Catalog, criteria: Criteria): CatalogTag[] {
  const isUsed = ({ id }: CatalogTag): boolean => criteria.tagIds.includes(id);
  const hasInputs = ({ derived, inputIds }: CatalogTag): boolean => derived || inputIds.length > 0;
  const restates = (tag: CatalogTag): boolean => {
    const inputs = tagsBehind(catalog, tag).filter((input) => !hasInputs(input));
    return inputs.length > 0 && inputs.every(isUsed);
  };
  return catalog.tags.filter(
    (tag) =>
      isUsed(tag) || readsEvents(catalog, tag, criteria) || (hasInputs(tag) && restates(tag)),
  );
}
