/** Keeps the `size` entries with the highest scores out of any number, which are offered in the order for ties. */
export class Leaders<Entry> {
  private entries: { score: number; entry: Entry }[] = [];
  private bar = Number.NEGATIVE_INFINITY;

  constructor(private readonly size: number) {}

  /** Saves making an entry that would be dropped. */
  wouldTake(score: number): boolean {
    return score > this.bar;
  }

  add(score: number, entry: Entry): void {
    if (this.entries.push({ score, entry }) > 2 * this.size) this.trim();
  }

  list(): Entry[] {
    this.trim();
    return this.entries.map(({ entry }) => entry);
  }

  private trim(): void {
    this.entries = this.entries.sort((left, right) => right.score - left.score).slice(0, this.size);
    this.bar = this.entries[this.size - 1]?.score ?? this.bar;
  }
}
