import { whileWaiting } from "#engine/counts/options";
import { planRules } from "#engine/counts/plan";
import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { Stores } from "#kernel/stores";
import { withoutChildren } from "#shared/graph/from-rule";
import { asOfOf, childrenOf, nodesOf, type RuleNode } from "#shared/rule";
import type { ExplainedNode, Membership } from "#shared/users";
import { setsHolding } from "./membership";
import { listTags } from "./profile";
import { readOrdinals } from "./rows";
import { requireCode } from "./user";
import { nameValues } from "./values";

/** A child is a reason for its parent's answer when it pulls the same way. */
function explainNodes(
  root: RuleNode,
  isIn: (node: RuleNode) => boolean,
  past: ReadonlyMap<RuleNode, ExplainedNode["heldThen"]>,
): ExplainedNode[] {
  const explained: ExplainedNode[] = [];
  function visit(node: RuleNode, depth: number, excluded: boolean, decisive: boolean): void {
    const matches = isIn(node);
    const heldThen = past.get(node);
    explained.push({ depth, node: withoutChildren(node), excluded, matches, decisive, heldThen });
    for (const [place, child] of childrenOf(node).entries()) {
      const isExclusion = node.type === "except" && place === 1;
      const favours = isIn(child) !== (isExclusion || node.type === "not");
      // Whether the user is in `with` says nothing of those with whom they share a value.
      const isReason = favours === matches && node.type !== "sharing";
      visit(child, depth + 1, isExclusion, decisive && isReason);
    }
  }
  visit(root, 0, false, true);
  return explained;
}

/** Why a user is or is not in an audience, node by node. */
export async function explainMembership(
  stores: Stores,
  actor: Actor,
  query: { id: string; audience: string },
  signal?: AbortSignal,
): Promise<Membership> {
  const { warehouse } = stores;
  const options = whileWaiting(signal);
  const catalog = await stores.catalog.read();
  const { id, name, version, rule, members } = catalog.requireAudience(query.audience);
  const code = await requireCode(warehouse, catalog, query.id, options);
  const { toSet, resolution } = await planRules(stores, catalog, [rule.root], options);

  const tags = new Set([...resolution.conditions.values()].map(({ tag }) => tag));
  const layers = [...new Set([...tags].flatMap((tag) => tag.layers))];
  const ordinals = await readOrdinals(warehouse, code, layers, options);
  const sets = nodesOf(rule.root).map(toSet);
  const holding = await setsHolding(warehouse, code, ordinals, sets, options);
  const isIn = (node: RuleNode): boolean => holding.has(toSet(node));
  const past = new Map<RuleNode, ExplainedNode["heldThen"]>();
  const earlier = nodesOf(rule.root).flatMap((node) => {
    const { tag } = resolution.conditions.get(node) ?? {};
    return tag && !tag.derived && asOfOf(node) ? { node, tag } : [];
  });
  const values = await nameValues(
    warehouse,
    [...new Set(earlier.map(({ tag }) => tag))],
    ordinals,
    options,
  );
  for (const { node, tag } of earlier)
    past.set(node, await listTags(stores, catalog, [tag], values));

  await recordAudit(stores.db, actor, {
    action: "user.explain",
    subjectId: query.id,
    after: { name: query.id, audience: name, audienceId: id, version },
  });
  return {
    audience: { id, name, version },
    member: isIn(rule.root),
    nodes: members ? [] : explainNodes(rule.root, isIn, past),
  };
}
