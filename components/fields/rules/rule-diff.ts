import { diffArrays } from "diff";
import { type Comparing, isComparing } from "@/server/shared/graph/drawing";
import { withoutChildren } from "@/server/shared/graph/from-rule";
import { type Condition, childrenOf, type RuleContent, type RuleNode } from "@/server/shared/rule";

type Heading =
  | { type: "and" | "or" | "not" | "keep" | "exclude" }
  | { type: "atLeast"; count: number }
  | Comparing;

/** One line of a rule written as an outline. */
interface Line {
  content: Condition | Heading;
  depth: number;
  parent: Line | undefined;
  /** Equal for lines that say the same. */
  key: string;
  /** Equal for lines about the same thing, such as one tag. */
  subject: string;
}

export interface DiffLine {
  change: "same" | "added" | "removed" | "changed" | "moved";
  content: Condition | Heading;
  depth: number;
  /** What a changed line said before. */
  was?: Condition | Heading;
}

/** A key for comparing nodes. It ignores node IDs and the order of fields and values, which mean nothing. */
function keyOf(content: object): string {
  const fields = Object.entries(content).filter(([field]) => field !== "id");
  return JSON.stringify(
    fields
      .sort(([left], [right]) => (left < right ? -1 : 1))
      .map(([field, value]) => [
        field,
        field === "in" ? [...new Set(value.map(String))].sort() : value,
      ]),
  );
}

function subjectOf(content: Condition | Heading): string {
  if (isComparing(content)) return `other ${content.type}`;
  if ("tag" in content) return `condition tag ${content.tag}`;
  if ("audience" in content) return `condition audience ${content.audience}`;
  return ["and", "or", "atLeast"].includes(content.type) ? "group" : `other ${content.type}`;
}

/** Operands go in a fixed order, so that rearranging the canvas is no change. */
function outline(node: RuleNode, parent?: Line): Line[] {
  const line = (content: Line["content"]): Line => ({
    content,
    parent,
    depth: parent ? parent.depth + 1 : 0,
    key: keyOf(content),
    subject: subjectOf(content),
  });
  const clause = (heading: Heading, children: readonly RuleNode[]): Line[] => {
    const head = line(heading);
    const operands = children.map((child) => {
      const lines = outline(child, head);
      return { lines, order: lines.map(({ subject, key }) => subject + key).join() };
    });
    operands.sort((left, right) => (left.order < right.order ? -1 : 1));
    return [head, ...operands.flatMap(({ lines }) => lines)];
  };
  switch (node.type) {
    case "and":
    case "or":
      return clause({ type: node.type }, node.children);
    case "atLeast":
      return clause({ type: node.type, count: node.count }, node.children);
    case "not":
      return clause({ type: "not" }, [node.child]);
    case "top":
    case "draw":
    case "sharing":
      return clause(withoutChildren(node) as Comparing, childrenOf(node));
    case "except": {
      const kept = line({ type: "keep" });
      const excluded = { ...line({ type: "exclude" }), parent: kept };
      return [kept, ...outline(node.include, kept), excluded, ...outline(node.exclude, excluded)];
    }
    default:
      return [line(node)];
  }
}

/** Past this, two rules have too little in common for a comparison to help. */
const MOST_EDITS = 2000;

type Pair = [before: Line | undefined, after: Line | undefined];

/** Pairs the lines that agree in the first field, then pairs the lines left between them by the next field. */
function align(before: Line[], after: Line[], [field, ...looser]: ("key" | "subject")[]): Pair[] {
  const comparator = (left: Line, right: Line): boolean => !!field && left[field] === right[field];
  const parts = field && diffArrays(before, after, { comparator, maxEditLength: MOST_EDITS });
  if (!parts) {
    return [
      ...before.map((line): Pair => [line, undefined]),
      ...after.map((line): Pair => [undefined, line]),
    ];
  }
  const pairs: Pair[] = [];
  const unread = [...before];
  const [gone, come]: [Line[], Line[]] = [[], []];
  for (const { added, removed, value } of parts) {
    if (added) {
      come.push(...value);
    } else if (removed) {
      gone.push(...unread.splice(0, value.length));
    } else {
      pairs.push(...align(gone.splice(0), come.splice(0), looser));
      pairs.push(...value.map((line): Pair => [unread.shift(), line]));
    }
  }
  return [...pairs, ...align(gone, come, looser)];
}

/** The newer rule as an outline, with the lines of the older one that are gone. */
export function diffRules(before: RuleContent | null, after: RuleContent | null): DiffLine[] {
  const pairs = align(before ? outline(before.root) : [], after ? outline(after.root) : [], [
    "key",
    "subject",
  ]);
  const successors = new Map(pairs);

  /** The nearest heading above that both rules have, as a line of the newer one. */
  const kept = new Set(pairs.flatMap(([old, next]) => (old && next ? next : [])));
  const anchorBefore = ({ parent }: Line): Line | undefined =>
    parent && (successors.get(parent) ?? anchorBefore(parent));
  const anchorAfter = ({ parent }: Line): Line | undefined =>
    parent && (kept.has(parent) ? parent : anchorAfter(parent));

  return pairs.flatMap(([old, next]): DiffLine | [] => {
    const line = next ?? old;
    if (!line) return [];
    const { content, depth } = line;
    if (!old || !next) return { change: next ? "added" : "removed", content, depth };
    if (old.key !== next.key) return { change: "changed", content, depth, was: old.content };
    return { change: anchorBefore(old) === anchorAfter(next) ? "same" : "moved", content, depth };
  });
}
