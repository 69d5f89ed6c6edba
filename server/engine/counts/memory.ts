import { LRUCache } from "lru-cache";
import type { Look } from "#kernel/masking/look";
import { Residence } from "../resident/residence";
import type { LocatedValue, Span } from "../rules/layers";
import { Searches } from "../searches/cache";
import { MembershipCache } from "./memberships/cache";

/** What one process remembers between counts. Every key names an allocation, so no entry can go stale. */
export class Memory {
  /** `false` records that a layer does not have the value. */
  readonly values = new LRUCache<string, LocatedValue | false>({
    maxSize: 32 * 2 ** 20,
    sizeCalculation: (_, key) => key.length * 2 + 100,
  });
  /** The first ordinal that is not below a range's end. */
  readonly bounds = new LRUCache<string, number>({ max: 50_000 });
  /** The ordinals that a condition on a tag with dimensions asks for. */
  readonly spans = new LRUCache<string, Span[]>({
    maxSize: 16 * 2 ** 20,
    sizeCalculation: (spans, key) => key.length * 2 + spans.length * 100 + 100,
  });
  /** True once an event has had the value; otherwise the revision of its name at which none had. */
  readonly propertyValues = new LRUCache<string, true | number>({ max: 10_000 });
  /** By set key, for the merged and derived values that have no stored count. */
  readonly counts = new LRUCache<string, number>({ max: 50_000 });
  /** The codes of users who were tracked lately. A code never changes. */
  readonly codes = new LRUCache<string, number>({
    maxSize: 48 * 2 ** 20,
    sizeCalculation: (_, id) => id.length * 2 + 100,
  });
  /** What each layer looks like: the values of each dimension, and then its own. */
  readonly looks = new LRUCache<number, Look[]>({ max: 100_000 });
  /** When someone last counted on the canvas. Scheduled work makes way for them. */
  editedAt = 0;
  readonly searches = new Searches();
  readonly residence: Residence;
  readonly memberships = new MembershipCache();

  constructor(budgetBytes: number) {
    this.residence = new Residence(budgetBytes);
  }

  /** With `keepTags`, the stored layers stay, and only what was worked out from them goes. */
  async clear(keepTags = false): Promise<void> {
    this.values.clear();
    this.bounds.clear();
    this.spans.clear();
    this.propertyValues.clear();
    this.counts.clear();
    this.searches.clear();
    this.codes.clear();
    if (!keepTags) this.looks.clear();
    this.memberships.clear(keepTags);
    await (keepTags ? this.residence.forgetRecent() : this.residence.reset());
  }
}
