// Reads what `identify` says of a user as tags and identifiers.

import { memoize } from "es-toolkit";
import { isUsableName } from "#engine/event-store/names";
import { canonicalPhone } from "#engine/identifiers/canonical-phone";
import { phonesInText } from "#engine/identifiers/phone-lists";
import { requireCountry } from "#engine/identifiers/phones";
import type { HeldValue } from "#engine/layers/small/columns";
import type { Catalog, CatalogIdentifierType, CatalogTag } from "#kernel/catalog/catalog";
import { valueKey } from "#kernel/catalog/values";
import { CorralError, isCorralError } from "#shared/errors";
import { EVENT_LIMITS } from "#shared/events";
import { IMPORT_LIMITS } from "#shared/limits/imports";
import type { Notice } from "#shared/notices";
import { NO_IDS, scrub } from "#shared/spelling";
import { isWorkedOut, type TagKind } from "#shared/tags";
import { foldName } from "#shared/text";
import { dayNumber, isoDay, today, UNSET_DAY } from "#shared/values";
import { isFields, isNumber } from "../../formats/exact-json";
import { stakesOn } from "../../withdrawals/stakes";
import { denies } from "../../withdrawals/values";
import { asText, type Message } from "./messages";

/** A tag as this flush will write it. */
export interface TraitTag {
  readonly name: string;
  readonly kind: TagKind;
  readonly caseSensitive: boolean;
  readonly existing: CatalogTag | undefined;
  multiple: boolean;
}

export type Target = TraitTag | CatalogIdentifierType;

export interface Change {
  readonly values: readonly HeldValue[];
  /** Whether they join those that the user has. */
  readonly isAdded: boolean;
}

/** Decides what of a message's traits may be stored. Either method throws the reason for leaving one out. */
export interface Screen {
  /** Asked before the trait is read, so that its tag is neither changed nor described. */
  checkName(name: string, value: unknown): void;
  /** `pending` is what earlier messages of the flush make of the target. Nothing if there is no change to make. */
  admit(target: Target, change: Change, pending: Change | undefined): Change | undefined;
}

export function isTag(target: Target): target is TraitTag {
  return "kind" in target;
}

export function identityOf(target: Target, { number, key, label }: HeldValue): string {
  return isTag(target) ? `${number} ${key}` : label;
}

const ISO_MOMENT = /^\d{4}-\d\d-\d\dT\d\d:\d\d/;
const NO_VALUES = ["", "NULL", "null", "\\N"];

function dayOf(text: string, timeZone: string): string {
  // `Date` would move 30 February to March.
  const isReal = dayNumber(text.slice(0, 10)) !== undefined && !Number.isNaN(Date.parse(text));
  if (!ISO_MOMENT.test(text) || !isReal) return text;
  const hasOffset = /(Z|[+-]\d\d:?\d\d)$/.test(text);
  return hasOffset ? isoDay(today(new Date(text), timeZone)) : text.slice(0, 10);
}

/** JSON says what a value is, so "007" stays text. */
function kindOf(value: unknown): TagKind {
  if (isNumber(value)) return "number";
  if (typeof value === "boolean") return "boolean";
  const isDay = typeof value === "string" && dayNumber(dayOf(value, "UTC")) !== undefined;
  return isDay ? "date" : "choice";
}

/** The changes that a flush's messages make, in the order of their arrival. */
export class TraitChanges {
  readonly byCode = new Map<number, Map<Target, Change>>();
  /** What was last said of each user's consent tags, by the user's code and the tag's ID. Repeats are here too. */
  readonly answers = new Map<string, { code: number; tag: TraitTag; values: HeldValue[] }>();
  private readonly tags = new Map<string, TraitTag>();
  private created = 0;
  // Every message of a flush repeats the same few names.
  private readonly fold = memoize(foldName);
  private readonly findType = memoize((name: string) =>
    this.catalog.identifierTypes.find(({ key, hash }) => key === this.fold(name) && !hash),
  );
  private readonly stakesOn = memoize((name: string) => stakesOn(this.catalog, name));

  constructor(private readonly catalog: Catalog) {}

  /** Returns why some of the traits were left out. The others still count. */
  add(code: number, { traits, device }: Message, screen?: Screen): Notice[] {
    const changes = this.byCode.get(code) ?? new Map<Target, Change>();
    this.byCode.set(code, changes);
    const given = [
      ...[...(traits ?? [])].map(([name, value]) => ({ name, value, isAdded: false })),
      ...(device ? [{ name: device.type, value: device.id, isAdded: true }] : []),
    ];
    return given.flatMap(({ name, value, isAdded }) => {
      try {
        screen?.checkName(name, value);
        const [target, values] = this.read(name, value);
        if (!target) return [];
        this.noteAnswer(code, target, values, !screen);
        const pending = changes.get(target);
        const offered = { values, isAdded };
        const change = screen ? screen.admit(target, offered, pending) : offered;
        if (!change) return [];
        const earlier = change.isAdded ? pending : undefined;
        changes.set(target, {
          values: [...(earlier?.values ?? []), ...change.values],
          isAdded: earlier?.isAdded ?? change.isAdded,
        });
        return [];
      } catch (error) {
        if (!isCorralError(error)) throw error;
        return error.notice;
      }
    });
  }

  /** None if the trait cannot be stored. */
  valuesOf(name: string, value: unknown): HeldValue[] {
    try {
      return this.read(name, value)[1];
    } catch (error) {
      if (!isCorralError(error)) throw error;
      return [];
    }
  }

  private noteAnswer(code: number, tag: Target, values: HeldValue[], isTrusted: boolean): void {
    if (!isTag(tag)) return;
    const stakes = this.stakesOn(tag.name);
    if (isTrusted ? stakes.length > 0 : stakes.some((stake) => denies(stake, values)))
      this.answers.set(`${code} ${tag.existing?.id}`, { code, tag, values });
  }

  private read(name: string, value: unknown): [Target | undefined, HeldValue[]] {
    const items: unknown[] = Array.isArray(value) ? value : [value];
    const trait = name.slice(0, EVENT_LIMITS.nameLength);
    // A number with an exponent may have lost digits on the way.
    const isUnusable = (item: unknown): boolean =>
      isFields(item) ||
      Array.isArray(item) ||
      (typeof item === "number" && Math.abs(item) > Number.MAX_SAFE_INTEGER);
    if (!isUsableName(name) || items.some(isUnusable)) {
      throw new CorralError("tracking.badTrait", { trait });
    }
    const texts = items
      .map(asText)
      .filter((text) => !NO_VALUES.includes(text) && !UNSET_DAY.test(text));

    const type = this.findType(name);
    if (type) {
      // Identifiers are stored as they are written, and cleaned when they are read.
      const given = items
        .map((item) =>
          typeof item === "string" ? item.toWellFormed().trim().normalize("NFC") : asText(item),
        )
        .filter((text) => !NO_IDS.includes(scrub(text)))
        .flatMap((text) => (type.form === "phone" ? phonesInText(text) : text));
      return [type, given.map((text) => this.readIdentifier(type, text))];
    }

    const tag = this.findTag(name, value, texts.length > 0);
    if (!tag) return [undefined, []];
    if (texts.length > 1 && tag.kind !== "choice") {
      throw new CorralError("tracking.traitMisfit", { trait, kind: tag.kind });
    }
    const values = texts.map((text) => this.readValue(tag, text));
    tag.multiple ||= texts.length > 1;
    return [tag, values];
  }

  private findTag(name: string, value: unknown, mayCreate: boolean): TraitTag | undefined {
    const known = this.tags.get(this.fold(name));
    if (known) return known;
    const existing = this.catalog.findTag(name);
    if (
      existing &&
      (existing.derived || existing.dimensions.length > 0 || isWorkedOut(existing.source))
    ) {
      throw new CorralError("tracking.computedTrait", { trait: name });
    }
    if (!existing) {
      if (!mayCreate) return undefined;
      const limit = EVENT_LIMITS.tagsFromTraits;
      if (this.catalog.tags.length + this.created++ >= limit) {
        throw new CorralError("tracking.tooManyTags", { trait: name, limit });
      }
    }
    const tag = {
      name,
      existing,
      kind: existing?.kind ?? kindOf(value),
      caseSensitive: existing?.caseSensitive ?? false,
      multiple: existing?.multiple ?? Array.isArray(value),
    };
    this.tags.set(foldName(name), tag);
    return tag;
  }

  private readValue(tag: TraitTag, given: string): HeldValue {
    const text = tag.kind === "date" ? dayOf(given, this.catalog.workspace.timeZone) : given;
    const key = valueKey(tag, text);
    if (key === undefined || Buffer.byteLength(text) > IMPORT_LIMITS.valueBytes) {
      throw new CorralError("tracking.traitMisfit", { trait: tag.name, kind: tag.kind });
    }
    if (tag.kind === "choice") return { number: "0", key, label: text };
    return { number: key, key: "", label: tag.kind === "number" ? key : text };
  }

  private readIdentifier(type: CatalogIdentifierType, label: string): HeldValue {
    if (/[\r\n]/.test(label) || Buffer.byteLength(label) > IMPORT_LIMITS.idBytes) {
      throw new CorralError("tracking.badTrait", { trait: type.key });
    }
    const { defaultCountry } = this.catalog.workspace;
    const country = defaultCountry ? requireCountry(defaultCountry) : undefined;
    return { number: "0", key: type.form === "phone" ? canonicalPhone(label, country) : "", label };
  }
}
