// Whether one more event could give its user consent, directly or through a behaviour tag. In doubt the answer is
// yes.

import { keysInText } from "#engine/rules/conditions/property-values";
import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import { parseNumber } from "#kernel/catalog/values";
import type { Transaction } from "#platform/db/types";
import {
  type BehaviourDefinition,
  behaviourDefinitionSchema,
  namedValueOf,
} from "#shared/behaviours";
import { type Bounds, hasBounds, type RuleValue, readMeasure, type Step } from "#shared/rule";
import { foldValue } from "#shared/spelling";
import { BEHAVIOUR_SOURCE } from "#shared/tags";
import { foldHeading } from "#shared/text";
import { NO_SPELLINGS, YES_SPELLINGS } from "#shared/values";
import { type EventStake, findStakes, type Stakes, type TagStake } from "./stakes";
import { denies } from "./values";

type Properties = ReadonlyMap<string, string>;

/** Events that pass the step may give consent, unless `isHarmless` clears them. */
interface Danger {
  readonly step: Step;
  isHarmless?(properties: Properties): boolean;
}

export interface EventTest {
  /** The events of which some may give consent. */
  readonly keys: readonly string[];
  mayGive(event: string, properties: Properties): boolean;
}

function textsOf(properties: Properties, name: string): string[] {
  return [...properties].flatMap(([own, text]) =>
    foldHeading(own) === foldHeading(name) ? keysInText(text) : [],
  );
}

function mayEqual(value: RuleValue, text: string): boolean {
  if (typeof value === "boolean") return (value ? YES_SPELLINGS : NO_SPELLINGS).includes(text);
  const number = parseNumber(text);
  return foldValue(String(value)) === text || (!!number && !!parseNumber(value)?.eq(number));
}

/** Only lists of values are tried. Any other test is taken to pass. */
function mayPass({ where = [] }: Step, properties: Properties): boolean {
  return where.every(
    ({ property, lookup, in: values }) =>
      !!lookup ||
      !values ||
      textsOf(properties, property).some((text) => values.some((value) => mayEqual(value, text))),
  );
}

/** Whether a figure that grows can only come to meet the bounds, can only leave them, or can do either. */
function effectOfGrowth({ gt, gte, lt, lte }: Bounds): "enters" | "leaves" | "either" {
  if ((lt ?? lte) === undefined) return "enters";
  return (gt ?? gte) === undefined ? "leaves" : "either";
}

/** Whether all the tests are lists of values, and the event has one of each as it is written there. */
function surelyPasses({ where = [] }: Step, properties: Properties): boolean {
  return where.every(({ property, in: values = [], ...others }) => {
    const text = properties.get(property);
    const isListed = values.some((value) => text === String(value));
    return isListed && Object.keys(others).length === 0;
  });
}

function dangersOfCondition({ node, gives }: EventStake): Danger[] {
  if (node.type === "sequence") {
    const dangerous = gives ? node.steps : [node.unless ?? []].flat();
    return dangerous.map((step) => ({ step }));
  }
  if (node.occurrence) {
    // Any event of the name may become the first or last, and so push aside one that passed or one that failed.
    if (hasBounds(node)) return [{ step: { event: node.event } }];
    const isHarmless = (properties: Properties): boolean => surelyPasses(node, properties);
    return [gives ? { step: node } : { step: { event: node.event }, isHarmless }];
  }
  // Only a count is sure to grow. An amount may be negative, or below those before it.
  const grows = ["count", "distinct"].includes(readMeasure(node.measure)[0]);
  const effect = grows ? effectOfGrowth(node) : "either";
  return effect === (gives ? "leaves" : "enters") ? [] : [{ step: node }];
}

function onlyWithdraws(
  { node, gives }: TagStake,
  { aggregate, score }: BehaviourDefinition,
): boolean {
  if (node.type === "has") return !gives;
  if (node.type !== "range" || score) return false;
  if (aggregate === "daysSinceLast") return !gives && effectOfGrowth(node) === "leaves";
  const grows = aggregate === "count" || aggregate === "distinct";
  return grows && effectOfGrowth(node) === (gives ? "leaves" : "enters");
}

function dangersOfBehaviour(stake: TagStake, definition: BehaviourDefinition): Danger[] {
  if (onlyWithdraws(stake, definition)) return [];
  const { aggregate, property = "", lookup } = definition;
  if (aggregate !== "latest" || lookup) return [{ step: definition }];
  const isHarmless = (properties: Properties): boolean =>
    textsOf(properties, property).every((text) =>
      denies(stake, [{ number: "0", key: (stake.combination ?? "") + text }]),
    );
  return [{ step: definition, isHarmless }];
}

/** The behaviour tags that consent depends on. */
async function loadBehaviours(
  db: Transaction,
  catalog: Catalog,
  stakes: Stakes,
): Promise<{ tag: CatalogTag; definition: BehaviourDefinition }[]> {
  const tags = catalog.whole.tags.filter(
    (tag) =>
      tag.source.type === BEHAVIOUR_SOURCE && (stakes.tags.has(tag.id) || stakes.sealed.has(tag)),
  );
  const tagId = { in: tags.map(({ id }) => id) };
  const rows = tags.length > 0 ? await db.behaviour.findMany({ where: { tagId } }) : [];
  return rows.flatMap((row) =>
    tags
      .filter(({ id }) => id === row.tagId)
      .map((tag) => ({ tag, definition: behaviourDefinitionSchema.parse(row.definition) })),
  );
}

/** The folded names of the properties that consent depends on. */
export async function loadPropertiesRead(db: Transaction, catalog: Catalog): Promise<Set<string>> {
  const stakes = findStakes(catalog);
  const tested = ({ where = [] }: Step): string[] => where.map(({ property }) => property);
  const ofRules = stakes.events.flatMap(({ node }) =>
    node.type === "sequence"
      ? [...node.steps, node.unless ?? []].flat().flatMap(tested)
      : [...tested(node), readMeasure(node.measure)[1]],
  );
  const ofBehaviours = (await loadBehaviours(db, catalog, stakes)).flatMap(({ definition }) => [
    ...tested(definition),
    ...definition.by.map((own) => namedValueOf(own).property),
    definition.property,
  ]);
  return new Set([...ofRules, ...ofBehaviours].flatMap((name) => (name ? foldHeading(name) : [])));
}

export async function loadEventTest(
  db: Transaction,
  catalog: Catalog,
  stakes: Stakes = findStakes(catalog),
): Promise<EventTest> {
  const dangers = stakes.events.flatMap(dangersOfCondition);
  for (const { tag, definition } of await loadBehaviours(db, catalog, stakes)) {
    if (stakes.sealed.has(tag)) dangers.push({ step: definition });
    for (const stake of stakes.tags.get(tag.id) ?? [])
      dangers.push(...dangersOfBehaviour(stake, definition));
  }
  const keys = dangers.map(({ step }) => foldHeading(step.event));
  const stored = [...catalog.workspace.events.names.keys()];
  return {
    keys: [...keys, ...stored.filter((key) => keys.includes(foldHeading(key)))],
    mayGive(event, properties) {
      const key = foldHeading(event);
      return dangers.some(
        ({ step, isHarmless }, index) =>
          keys[index] === key && mayPass(step, properties) && !isHarmless?.(properties),
      );
    },
  };
}
