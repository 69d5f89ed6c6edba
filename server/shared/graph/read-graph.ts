import { type Notice, type NoticeCode, type NoticeParams, notice } from "../notices";
import {
  type Condition,
  hasBounds,
  isEmptyTest,
  RULE_LIMITS,
  type RuleNode,
  stepsOf,
} from "../rule";
import { isBlankTest, textTestsOf } from "../text-tests";
import {
  edgesBy,
  type Graph,
  type GraphEdge,
  type GraphNode,
  isComparing,
  isCondition,
  type NodeContent,
  type OperatorContent,
  RESULT_ID,
  reachable,
} from "./drawing";

/** The size of a node's rule with each shared node written out as often as it is used. */
interface RuleSize {
  nodes: number;
  depth: number;
  values: number;
}

export interface GraphReading {
  /** The rule of each node that has one. A shared node is one object in all the rules that use it. */
  rules: Map<string, { root: RuleNode; size: RuleSize }>;
  /** The nodes that are wrong themselves. Those that depend on one have no rule and no problem. */
  problems: Map<string, Notice>;
  /** The nodes that are switched off, or whose inputs all are. */
  off: Set<string>;
  /** The nodes that the result depends on, and the edges into them that count. */
  used: Set<string>;
  liveEdges: GraphEdge[];
}

export interface ReadOptions {
  /** Checks a condition, or an operator that names a tag, against the data's tags and audiences. */
  findProblem?(node: RuleNode): Notice | undefined;
}

type Fault = [code: NoticeCode, params?: NoticeParams];

/** Starts from the nodes with no edge at their `near` end. Nodes behind a cycle are never reached. */
function peel(ids: string[], edges: GraphEdge[], near: "source" | "target"): Set<string> {
  const far = near === "source" ? "target" : "source";
  const waiting = new Map([...edgesBy(near, edges)].map(([id, group]) => [id, group.length]));
  const onward = edgesBy(far, edges);
  const order = new Set(ids.filter((id) => !waiting.has(id)));
  for (const id of order) {
    for (const edge of onward.get(id) ?? []) {
      const left = (waiting.get(edge[near]) ?? 0) - 1;
      waiting.set(edge[near], left);
      if (left === 0) {
        order.add(edge[near]);
      }
    }
  }
  return order;
}

/** What a condition still lacks. */
export function conditionFault(condition: Condition): Fault | undefined {
  if (condition.type === "tag" && condition.in.length === 0) {
    return ["graph.noValues"];
  }
  if (condition.type === "range" && !hasBounds(condition)) {
    return ["graph.noBounds"];
  }
  if (condition.type === "sequence" && condition.steps.length === 0) {
    return ["graph.noSteps"];
  }
  if (condition.type === "text" && textTestsOf(condition).every(isBlankTest)) {
    return ["graph.noText"];
  }
  if (condition.type === "identifier" && (condition.domain ?? condition.country)?.length === 0) {
    return ["graph.noValues"];
  }
  const test = stepsOf(condition)
    .flatMap(({ where = [] }) => where)
    .find(isEmptyTest);
  if (test && textTestsOf(test).some(isBlankTest)) return ["graph.noText"];
  return test && [(test.in ?? test.notIn) ? "graph.noValues" : "graph.noBounds"];
}

/** What an operator's own settings still lack. */
function settingFault(content: NodeContent): Fault | undefined {
  if ((content.type === "top" && !content.by) || (content.type === "sharing" && !content.tag)) {
    return ["graph.noTag"];
  }
  const isSized = content.type === "top" || content.type === "draw";
  return isSized && (content.count ?? content.percent) === undefined ? ["graph.noSize"] : undefined;
}

function wiringFault(
  content: NodeContent,
  drawn: GraphEdge[],
  live: GraphEdge[],
): Fault | undefined {
  if (drawn.length === 0) {
    return [content.type === "result" ? "graph.emptyResult" : "graph.noInputs"];
  }
  if (content.type === "atLeast" && live.length < content.count) {
    return ["graph.tooFewInputs", { count: content.count }];
  }
  if (content.type === "result" || content.type === "except") {
    const kept = live.filter((edge) => !edge.excluded).length;
    if (kept > 1) {
      return ["graph.tooManyInputs"];
    }
    if (kept === 0) {
      return [content.type === "result" ? "graph.allOff" : "graph.nothingKept"];
    }
  }
  if (content.type === "except" && !drawn.some((edge) => edge.excluded)) {
    return ["graph.nothingExcluded"];
  }
  return undefined;
}

function sizeFault(size: RuleSize): Fault | undefined {
  if (size.nodes > RULE_LIMITS.nodes) {
    return ["graph.tooLarge", { limit: RULE_LIMITS.nodes }];
  }
  if (size.depth > RULE_LIMITS.depth) {
    return ["graph.tooDeep", { limit: RULE_LIMITS.depth }];
  }
  if (size.values > RULE_LIMITS.values) {
    return ["graph.tooManyValues", { limit: RULE_LIMITS.values }];
  }
  return undefined;
}

type Sized = { root: RuleNode; size: RuleSize };

/** Stands in for an operator's inputs, so that it is checked on its own. */
const EVERYONE: Sized = { root: { type: "all" }, size: { nodes: 1, depth: 1, values: 0 } };

function over(inputs: Sized[], root: RuleNode): Sized {
  const size = { nodes: 1, depth: 1, values: 0 };
  for (const input of inputs) {
    size.nodes += input.size.nodes;
    size.values += input.size.values;
    size.depth = Math.max(size.depth, input.size.depth + 1);
  }
  return { root, size };
}

function anyOf(inputs: Sized[]): Sized {
  if (inputs.length === 1 && inputs[0]) {
    return inputs[0];
  }
  return over(inputs, { type: "or", children: inputs.map(({ root }) => root) });
}

function applyOperator(content: OperatorContent, kept: Sized[], excluded: Sized[]): Sized {
  const children = kept.map(({ root }) => root);
  switch (content.type) {
    case "and":
    case "or":
      return over(kept, { ...content, type: content.type, children });
    case "atLeast":
      return over(kept, { ...content, children });
    case "not": {
      const child = anyOf(kept);
      return over([child], { ...content, type: "not", child: child.root });
    }
    case "top":
    case "draw":
    case "sharing": {
      const child = anyOf(kept);
      const input = content.type === "sharing" ? { with: child.root } : { of: child.root };
      return over([child], { ...content, ...input } as RuleNode);
    }
    case "except": {
      const include = anyOf(kept);
      if (excluded.length === 0) {
        return include;
      }
      const exclude = anyOf(excluded);
      return over([include, exclude], {
        ...content,
        type: "except",
        include: include.root,
        exclude: exclude.root,
      });
    }
  }
}

/** Turns every node of a graph into its rule, or says what keeps it from having one. */
export function readGraph(graph: Graph, { findProblem }: ReadOptions = {}): GraphReading {
  const nodes = new Map(graph.nodes.map((node) => [node.id, node]));
  const ids = [...nodes.keys()];
  const inputs = edgesBy("target", graph.edges);
  const rules: GraphReading["rules"] = new Map();
  const problems: GraphReading["problems"] = new Map();
  const off = new Set(graph.nodes.filter((node) => node.off).map(({ id }) => id));

  function fail(id: string, [code, params]: Fault): undefined {
    problems.set(id, notice(code, params, id));
  }

  function isSound(id: string, node: RuleNode): boolean {
    const problem = findProblem?.(node);
    if (problem) problems.set(id, { ...problem, node: id });
    return !problem;
  }

  function readCondition(id: string, content: Condition): Sized | undefined {
    const fault = conditionFault(content);
    if (fault) {
      return fail(id, fault);
    }
    if (!isSound(id, content)) {
      return undefined;
    }
    const values = content.type === "tag" ? content.in.length : 0;
    return { root: content, size: { nodes: 1, depth: 1, values } };
  }

  function readNode({ id, content }: GraphNode): Sized | undefined {
    if (isCondition(content)) {
      return readCondition(id, content);
    }
    const drawn = inputs.get(id) ?? [];
    const live = drawn.filter(({ source }) => !off.has(source));
    if (content.type !== "result" && drawn.length > 0 && live.length === 0) {
      off.add(id);
      return undefined;
    }
    const fault = wiringFault(content, drawn, live) ?? settingFault(content);
    if (fault) {
      return fail(id, fault);
    }
    if (isComparing(content) && !isSound(id, applyOperator(content, [EVERYONE], []).root)) {
      return undefined;
    }
    const kept: Sized[] = [];
    const excluded: Sized[] = [];
    for (const edge of live) {
      const input = rules.get(edge.source);
      if (!input) {
        return undefined;
      }
      (edge.excluded ? excluded : kept).push(input);
    }
    return content.type === "result" ? anyOf(kept) : applyOperator(content, kept, excluded);
  }

  const switchedOn = graph.edges.filter(({ source }) => !off.has(source));
  const inputsFirst = peel(ids, switchedOn, "target");
  for (const id of inputsFirst) {
    const rule = readNode(nodes.get(id) as GraphNode);
    const fault = rule && sizeFault(rule.size);
    if (fault) {
      fail(id, fault);
    } else if (rule) {
      rules.set(id, rule);
    }
  }

  // What can be reached from neither the inputs' end nor the result's end is caught in a cycle.
  const outputsFirst = peel(ids, switchedOn, "source");
  for (const id of ids) {
    if (!inputsFirst.has(id) && !outputsFirst.has(id)) {
      fail(id, ["graph.cycle"]);
    }
  }

  const liveEdges = graph.edges.filter(({ source }) => !off.has(source));
  return { rules, problems, off, liveEdges, used: reachable(liveEdges, RESULT_ID, "upstream") };
}
