// The one answer to "who uses this?". Deletes, every "Used by", the lineage page and the scheduler ask it.

import { type Entry, isTag, reach } from "#kernel/catalog/uses";
import { kindOfNode, type NodeKind, nodeId } from "#shared/tasks";

export interface GraphNode {
  /** As `nodeId` writes it. */
  readonly id: string;
  readonly kind: NodeKind;
  readonly name: string;
  /** The tag or audience that it is. For a delivery, the audience that it sends. */
  readonly entry?: Entry;
}

/** Uses along which data flows, so that the user is only as fresh as what it uses. */
type Flow =
  /** A tag, an event or a table is loaded by a source, a tag by a metric, and an arm by its delivery. */
  | "loadedBy"
  /** The rule of an audience, a derived tag or a behaviour tag names it, or a tag's formula does. */
  | "rule"
  /** A metric's query reads it. */
  | "query"
  /** A delivery or a package sends the audience, or a sync the delivery. */
  | "sends"
  /** An output has the tag as a column. */
  | "column"
  /** An output's ID type, or what its preset's consent rule reads. */
  | "output";

/** Uses that only keep something from being deleted. */
type Claim =
  /** A delivery adds to the audience, which is one of its arms. */
  | "arm"
  /** A delivery runs by approved rules that name it. */
  | "approved"
  /** A preset's consent rule names it. */
  | "consent"
  /** Stored members were set against the holdout. */
  | "holdout"
  /** So was a snapshot. */
  | "snapshot"
  /** A source or a metric goes through the connection. */
  | "connection"
  /** A quality rule compares with a query through the connection. */
  | "check";

export type Role = Flow | Claim;

/** Some users, such as a preset, are no node of the drawn graph. */
export type User = Pick<GraphNode, "id" | "name" | "entry">;

interface Use {
  readonly user: User;
  readonly role: Role;
}

const FLOWS: readonly Role[] = ["loadedBy", "rule", "query", "sends", "column", "output"];

export function idOfEntry(entry: Entry): string {
  return nodeId(isTag(entry) ? "tag" : "audience", entry.id);
}

export function idOfConnection(id: string): string {
  return `connection:${id}`;
}

export class LineageGraph {
  readonly nodes = new Map<string, GraphNode>();
  private readonly uses = new Map<string, Use[]>();
  private readonly inputs = new Map<string, Set<string>>();

  /** Returns the node. One that is there already keeps its name. */
  add(kind: NodeKind, key: string | number, name: string, entry?: Entry): GraphNode {
    const id = nodeId(kind, key);
    const node = this.nodes.get(id) ?? { id, kind, name, entry };
    this.nodes.set(id, node);
    return node;
  }

  connect(user: User, role: Role, usedIds: readonly string[]): void {
    for (const id of usedIds) {
      const uses = this.uses.get(id) ?? [];
      uses.push({ user, role });
      this.uses.set(id, uses);
      if (FLOWS.includes(role))
        this.inputs.set(user.id, (this.inputs.get(user.id) ?? new Set<string>()).add(id));
    }
  }

  /** Those that use any of the `ids` in that role, each once. */
  usersOf(ids: string | readonly string[], role: Role): User[] {
    const uses = [ids].flat().flatMap((id) => this.uses.get(id) ?? []);
    return [...new Set(uses.flatMap((use) => (use.role === role ? use.user : [])))];
  }

  /** The audiences and derived tags whose own rules name the entry. */
  dependantsOf(entry: Entry): Entry[] {
    return this.usersOf(idOfEntry(entry), "rule").flatMap((user) => user.entry ?? []);
  }

  /** The ID itself, and then those of the audiences and tags whose rules are built on it at any remove. */
  withBuiltOn(id: string): string[] {
    return [...reach([id], (own) => this.usersOf(own, "rule").map((user) => user.id))];
  }

  /** The deliveries that send the audience, or one that is built on the tag or audience. */
  deliveriesFedBy(id: string): User[] {
    return this.usersOf(this.withBuiltOn(id), "sends")
      .filter((user) => kindOfNode(user.id) === "delivery")
      .sort((left, right) => left.name.localeCompare(right.name));
  }

  /** The presets whose consent rule is built on it, at any remove. */
  presetsNeeding(id: string): string[] {
    return this.usersOf(this.withBuiltOn(id), "consent").map(({ name }) => name);
  }

  inputsOf(id: string): string[] {
    return [...(this.inputs.get(id) ?? [])].filter((input) => this.nodes.has(input));
  }

  /** Everything that the node's data comes from, nearest first. */
  ancestorsOf(id: string): GraphNode[] {
    const [, ...ancestors] = reach([id], (own) => this.inputsOf(own));
    return ancestors.flatMap((own) => this.nodes.get(own) ?? []);
  }
}
