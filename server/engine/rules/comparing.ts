// `top`, `draw` and `sharing` compare users with each other, so they cannot be worked out one bucket at a time.
import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import type { NodeOf, RuleNode, TagConditionNode } from "#shared/rule";
import { type Refuse, selectCombination } from "./conditions/selection";

/** A tag whose value is needed for each user. */
export interface TagReading {
  readonly tag: CatalogTag;
  readonly combination?: string | undefined;
  /** A derived tag has no layers, so it is read as one condition for each of its values. */
  readonly derived?: readonly RuleNode[] | undefined;
}

export type Size = { readonly count: number } | { readonly percent: number };

/** A `draw` is a `top` in which everybody ties. */
export interface First {
  readonly type: "first";
  readonly of: RuleNode;
  readonly size: Size;
  readonly seed: string;
  readonly by?: TagReading;
  readonly isAscending?: boolean;
  readonly per?: TagReading | undefined;
}

export interface Sharing {
  readonly type: "sharing";
  readonly with: RuleNode;
  readonly values: TagReading;
}

export type Comparing = First | Sharing;

function readSize({ count, percent }: NodeOf<"top" | "draw">, refuse: Refuse): Size {
  if (count !== undefined && percent === undefined) return { count };
  return percent !== undefined && count === undefined ? { percent } : refuse("rule.oneSize");
}

/** `resolve` is given a condition for each tag that the node reads. */
export function readComparing(
  catalog: Catalog,
  node: NodeOf<"top" | "draw" | "sharing">,
  resolve: (condition: TagConditionNode) => void,
  refuse: Refuse,
): Comparing {
  function read(key: string): TagReading {
    resolve({ type: "has", tag: key });
    const tag = catalog.requireTag(key);
    const derived = tag.definition?.values.map(
      ({ value }): TagConditionNode => ({ type: "tag", tag: key, in: [value] }),
    );
    derived?.forEach(resolve);
    return { tag, derived };
  }

  if (node.type === "sharing") {
    const values = read(node.tag);
    if (values.tag.dimensions.length > 0) refuse("rule.notShared", { tag: values.tag.key });
    return { type: "sharing", with: node.with, values };
  }
  const first = { type: "first", of: node.of, size: readSize(node, refuse) } as const;
  if (node.type === "draw") return { ...first, seed: `draw ${node.seed ?? ""}` };

  const { tag } = read(node.by);
  if ((tag.kind !== "number" && tag.kind !== "date") || tag.multiple)
    refuse("rule.notRanked", { tag: tag.key });
  const combination = selectCombination(tag, node.dimensions ?? {}, refuse) || undefined;
  const per = node.per === undefined ? undefined : read(node.per);
  if (per && (per.tag.kind !== "choice" || per.tag.multiple || per.tag.dimensions.length > 0))
    refuse("rule.notSingleChoice", { tag: per.tag.key });
  return {
    ...first,
    seed: "top",
    by: { tag, combination },
    isAscending: node.order === "asc",
    per,
  };
}
