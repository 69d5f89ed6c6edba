// Anyone can read a key that is in a page. So such a key may withdraw consent, but not give it,
// put another address under it, or write a restricted tag.

import { planRules } from "#engine/counts/plan";
import { type Holder, isIdentifierType } from "#engine/layers/small/columns";
import { OwnValues } from "#engine/layers/small/own-values";
import { type Persons, readPersons } from "#engine/persons/persons";
import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import { restrictionOfKey } from "#library/tags/restricted-keys";
import { CorralError, isRefusal } from "#shared/errors";
import { type Notice, notice } from "#shared/notices";
import { foldName } from "#shared/text";
import { type EventTest, loadEventTest } from "../../withdrawals/events";
import { findStakes, stakesOn } from "../../withdrawals/stakes";
import { findWithdrawal, isFirstRefusal } from "../../withdrawals/values";
import type { Message } from "./messages";
import { type Change, identityOf, isTag, type Screen, type Target } from "./traits";
import { findAmong } from "./users";

function consentTag(catalog: Catalog, name: string): CatalogTag | undefined {
  const tag = catalog.whole.findTag(name);
  const { tags, sealed } = findStakes(catalog);
  return tag && (tags.has(tag.id) || sealed.has(tag)) ? tag : undefined;
}

/** The consent tags and identifier types that the message names. */
function guardedIn(catalog: Catalog, { traits, device }: Message): Holder[] {
  const names = [...(traits?.keys() ?? []), ...(device ? [device.type] : [])];
  return names.flatMap(
    (name) =>
      catalog.identifierTypes.find(({ key }) => key === foldName(name)) ??
      consentTag(catalog, name) ??
      [],
  );
}

async function findConsenting(
  stores: Stores,
  catalog: Catalog,
  codes: readonly number[],
): Promise<Set<number>> {
  const roots = [...findStakes(catalog).optIns].map(({ root }) => root);
  if (roots.length === 0 || codes.length === 0) return new Set();
  try {
    const { sets, toSet } = await planRules(stores, catalog, roots);
    return await findAmong(stores.warehouse, sets.or(roots.map(toSet)), codes);
  } catch (error) {
    if (!isRefusal(error)) throw error;
    // While a rule is broken, anyone may have consented.
    return new Set(codes);
  }
}

export class Guard {
  private constructor(
    private readonly catalog: Catalog,
    readonly events: EventTest,
    private readonly held: OwnValues,
    private readonly persons: Persons,
    private readonly consenting: Set<number>,
  ) {}

  static async open(
    stores: Stores,
    catalog: Catalog,
    messages: readonly Message[],
    codeOf: (message: Message) => number | undefined,
  ): Promise<Guard> {
    const persons = await readPersons(stores.warehouse, catalog.workspace);
    const holders = new Set<Holder>();
    const codes = new Set<number>();
    const identified = new Set<number>();
    for (const message of catalog.workspace.consent.size > 0 ? messages : []) {
      const code = codeOf(message);
      if (message.isTrusted || code === undefined) continue;
      for (const holder of guardedIn(catalog, message)) {
        holders.add(holder);
        codes.add(code);
        if (isIdentifierType(holder)) identified.add(persons.personOf(code));
      }
    }
    const [events, held, consenting] = await Promise.all([
      loadEventTest(stores.db, catalog),
      new OwnValues(stores, catalog).read([...holders], [...codes]),
      findConsenting(stores, catalog, [...identified]),
    ]);
    return new Guard(catalog, events, held, persons, consenting);
  }

  /** Any key can link an anonymous ID to any user, so even a server must name the user who consents. */
  checkEvent(message: Message, code: number | undefined): Notice | undefined {
    const { event, properties, isTrusted, userId } = message;
    if (!properties || !this.events.mayGive(event, properties)) return undefined;
    if (!isTrusted) return notice("tracking.consentEvent");
    if (userId === undefined || code === undefined) return notice("tracking.anonymousConsent");
    this.consenting.add(this.persons.personOf(code));
    return undefined;
  }

  /** To be asked of each message in the order of their arrival. A server's needs no screen. */
  screenFor(message: Message, code: number): Screen | undefined {
    if (!message.isTrusted) {
      return {
        checkName: (name, value) => this.checkName(name, value),
        admit: (target, change, pending) => this.admit(code, target, change, pending),
      };
    }
    const names = [...(message.traits?.keys() ?? [])];
    if (names.some((name) => stakesOn(this.catalog, name).some(({ gives }) => gives)))
      this.consenting.add(this.persons.personOf(code));
    return undefined;
  }

  private checkName(name: string, value: unknown): void {
    const tag = consentTag(this.catalog, name);
    // A list would make the tag take several values, even if it were then refused.
    const isRefused = tag
      ? Array.isArray(value) && !tag.multiple
      : restrictionOfKey(this.catalog, name) !== null;
    if (isRefused) throw new CorralError("tracking.guardedTrait");
  }

  private admit(
    code: number,
    target: Target,
    change: Change,
    pending: Change | undefined,
  ): Change | undefined {
    const holder = isTag(target) ? target.existing : target;
    const stakes = isTag(target) ? stakesOn(this.catalog, target.name) : [];
    const isGuarded = isTag(target)
      ? !!consentTag(this.catalog, target.name)
      : this.catalog.workspace.consent.size > 0;
    if (!holder || !isGuarded) return change;

    const before = [
      ...(pending?.isAdded === false ? [] : this.held.reader(holder)(code)),
      ...(pending?.values ?? []),
    ];
    const had = new Set(before.map((value) => identityOf(target, value)));
    const has = new Set(change.values.map((value) => identityOf(target, value)));
    const isRepeat = [...has].every((value) => had.has(value));
    if (isRepeat && (change.isAdded || has.size === had.size)) return undefined;

    if (!isTag(target)) {
      const onlyAdds = change.isAdded || before.length === 0;
      const isSealed = findStakes(this.catalog).sealed.has(target);
      const consents = this.consenting.has(this.persons.personOf(code));
      if (onlyAdds && !isSealed && !consents) return change;
      throw new CorralError("tracking.guardedIdentifier", { type: target.key });
    }
    if (isFirstRefusal(stakes, before, change.values)) return change;
    const values = findWithdrawal(stakes, before, change.values);
    if (!values) throw new CorralError("tracking.guardedTrait");
    return { values, isAdded: false };
  }
}
