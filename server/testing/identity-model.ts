// What docs/identity.md says of merged users, as plain maps and loops.

export interface Account {
  readonly id: string;
  /** Each tag's values, and under `email` the addresses. */
  readonly values: Record<string, string[]>;
  readonly changedAt: Record<string, number>;
  readonly events: string[];
  /** The listed IDs and addresses that keep it out of packages. */
  readonly optOuts: Set<string>;
  refusedWhileMergedAt: number;
  isListed: boolean;
}

interface Link {
  readonly merge: number;
  from: string;
  into: string;
}

const MULTIPLE = ["pages", "email"];

export class IdentityModel {
  /** In the order in which they came. */
  readonly accounts = new Map<string, Account>();
  readonly erased = new Set<string>();
  private readonly suppressed = new Set<string>();
  private links: Link[] = [];
  private clock = 0;

  constructor(private readonly mostSharing: number) {}

  /** Nothing for an erased ID. */
  meet(id: string): Account | undefined {
    if (this.erased.has(id)) return undefined;
    const fresh = { values: {}, changedAt: {}, events: [], optOuts: new Set<string>() };
    if (!this.accounts.has(id))
      this.accounts.set(id, { ...fresh, id, refusedWhileMergedAt: 0, isListed: false });
    return this.accounts.get(id);
  }

  load(rows: [id: string, values: Record<string, string[]>][]) {
    this.clock++;
    for (const [id, given] of rows) {
      const account = this.meet(id);
      for (const [key, values] of Object.entries(account ? given : {})) {
        if (values.toSorted().join() !== (account.values[key] ?? []).toSorted().join())
          account.changedAt[key] = this.clock;
        account.values[key] = values;
      }
      if (account && given.consent) {
        const counts = given.consent[0] === "false" && this.partsOf(id).length > 1;
        account.refusedWhileMergedAt = counts ? this.clock : 0;
      }
    }
    this.followOptOuts();
  }

  survivorOf(id: string): string {
    const parents = new Map<string, string>();
    const rootOf = (own: string) => (parents.has(own) ? rootOf(parents.get(own)) : own);
    for (const { from, into } of this.links) parents.set(rootOf(from), rootOf(into));
    return rootOf(id);
  }

  /** The survivor first. */
  partsOf(id: string): Account[] {
    const survivor = this.survivorOf(id);
    const linked = new Set(this.links.flatMap(({ from, into }) => [from, into]));
    const others = [...this.accounts.values()].filter(
      (own) => own.id !== survivor && linked.has(own.id) && this.survivorOf(own.id) === survivor,
    );
    return [this.accounts.get(survivor), ...others];
  }

  persons(): string[] {
    return [...this.accounts.keys()].filter((id) => this.survivorOf(id) === id);
  }

  valuesOf(id: string, key: string): string[] {
    let parts = this.partsOf(id).filter(({ values }) => values[key]?.length);
    const all = parts.flatMap(({ values }) => values[key]);
    if (MULTIPLE.includes(key)) return [...new Set(all)].sort();
    if (key === "consent" && all.includes("false")) return ["false"];
    if (key === "plan") {
      const newestFirst = [...this.accounts.values()]
        .reverse()
        .filter((own) => parts.includes(own));
      parts = newestFirst.sort((left, right) => right.changedAt.plan - left.changedAt.plan);
    }
    return parts[0]?.values[key] ?? [];
  }

  /** Returns the merge's number, and how many users it absorbed. */
  mergePairs(pairs: [from: string, into: string][]) {
    const merge = ++this.clock;
    const before = this.links.length;
    for (const [from, into] of pairs)
      if (this.survivorOf(from) !== this.survivorOf(into)) this.links.push({ merge, from, into });
    return { merge, merged: this.links.length - before };
  }

  mergeByEmail() {
    const merge = ++this.clock;
    const before = this.links.length;
    const ids = [...this.accounts.keys()];
    const rankOf = (id: string) => String(ids.indexOf(id)).padStart(5, "0");
    const addresses = new Set([...this.accounts.values()].flatMap((own) => own.values.email ?? []));
    const sharers = [...addresses]
      .filter((address) => !address.startsWith("none@"))
      .map((address) => ids.filter((id) => this.accounts.get(id).values.email?.includes(address)))
      .filter((own) => own.length <= this.mostSharing)
      .sort((left, right) => (left.map(rankOf).join() < right.map(rankOf).join() ? -1 : 1));
    for (const [first, ...others] of sharers) {
      for (const other of others) {
        const [own, theirs] = [first, other].map((id) => rankOf(this.survivorOf(id)));
        if (own < theirs) this.links.push({ merge, from: other, into: first });
        if (own > theirs) this.links.push({ merge, from: first, into: other });
      }
    }
    return { merge, merged: this.links.length - before };
  }

  undo(merge: number): number {
    const restored = this.links.filter((link) => link.merge === merge).length;
    this.separate(merge, () => {
      this.links = this.links.filter((link) => link.merge !== merge);
    });
    return restored;
  }

  split(id: string) {
    const first = this.links.find(({ from, into }) => from === id || into === id);
    const heir = first.from === id ? first.into : first.from;
    this.separate(first.merge, () => {
      this.links = this.links.filter((link) => link !== first);
      for (const link of this.links)
        for (const end of ["from", "into"]) if (link[end] === id) link[end] = heir;
    });
  }

  suppress(entry: string) {
    this.suppressed.add(entry);
    for (const { id, values } of this.accounts.values())
      if (id === entry || values.email?.includes(entry))
        for (const part of this.partsOf(id)) part.optOuts.add(entry);
  }

  erase(id: string) {
    const ids = this.partsOf(id).map((part) => part.id);
    for (const own of ids) {
      this.accounts.delete(own);
      this.erased.add(own);
    }
    this.links = this.links.filter(({ from }) => !ids.includes(from));
  }

  private separate(since: number, unlink: () => void) {
    this.clock++;
    const refusers = [...this.accounts.values()].filter((own) => own.refusedWhileMergedAt > since);
    const fellows = refusers.map(({ id }) => this.partsOf(id));
    unlink();
    for (const [index, refuser] of refusers.entries()) {
      for (const part of fellows[index]) {
        if (this.survivorOf(part.id) === this.survivorOf(refuser.id)) continue;
        part.values.consent = ["false"];
        part.refusedWhileMergedAt = this.clock;
      }
    }
    for (const own of this.accounts.values())
      if (own.refusedWhileMergedAt && this.partsOf(own.id).length === 1)
        own.refusedWhileMergedAt = 0;
    this.followOptOuts();
  }

  /** A listed address that a person comes to have keeps all their parts out. */
  private followOptOuts() {
    for (const { id, values } of this.accounts.values()) {
      for (const address of (values.email ?? []).filter((own) => this.suppressed.has(own))) {
        const parts = this.partsOf(id);
        if (!parts.some(({ optOuts }) => optOuts.has(address)))
          for (const part of parts) part.optOuts.add(address);
      }
    }
  }
}
