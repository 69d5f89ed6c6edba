import { Anchor, Box, Group, Switch, Text } from "@mantine/core";
import { IconCheck, IconX } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { isComparing } from "@/server/shared/graph/drawing";
import { asOfOf, type TagConditionNode } from "@/server/shared/rule";
import { foldName } from "@/server/shared/text";
import type { ExplainedNode, Membership, UserProfile } from "@/server/shared/users";
import { useDescribe } from "../../fields/rules/use-describe";
import { Link } from "../../ui/link";
import { QueryState } from "../../ui/states";
import { Hint } from "../../ui/text";
import { useTRPC } from "../../ui/trpc";
import { ONLY_WHEN_ASKED } from "./look-up";
import { useUserValues } from "./use-user-values";
import classes from "./users.module.css";

const INDENT_PX = 20;
const DEEPEST_INDENT = 10;
const VALUES_NAMED = 8;
/** A longer rule opens with only the nodes that decide. */
const LONG_RULE_NODES = 25;

interface Subject {
  profile: UserProfile;
  onOpen(audience: string): void;
}

/** The user's values for a condition. For a tag with dimensions, only those of the combination it names. */
function heldFor(
  tags: UserProfile["tags"],
  { tag = "", dimensions }: Partial<Pick<TagConditionNode, "tag" | "dimensions">>,
): UserProfile["tags"][number] | undefined {
  const held = tags.find(({ key }) => foldName(key) === foldName(tag));
  if (!held || !dimensions || held.total > held.values.length) return held;
  const spell = (own: object = {}): string =>
    Object.entries(own)
      .map((entry) => foldName(entry.join("=")))
      .sort()
      .join();
  const values = held.values.filter((value) => spell(value.dimensions) === spell(dimensions));
  return values.length > 0 ? { ...held, values, total: values.length } : undefined;
}

function Words({
  node,
  heldThen,
  profile,
  onOpen,
}: Subject & Pick<ExplainedNode, "node" | "heldThen">): ReactNode {
  const t = useTranslations();
  const describe = useDescribe();
  const valuesOf = useUserValues();
  switch (node.type) {
    case "and":
      return <b>{t("rules.words.allOf")}</b>;
    case "or":
      return <b>{t("rules.words.anyOf")}</b>;
    case "atLeast":
      return <b>{t("rules.words.atLeast", { count: node.count })}</b>;
    case "not":
      return <b>{t("rules.words.not")}</b>;
    case "except":
      return <b>{t("users.why.except")}</b>;
    case "audience":
      return (
        <Anchor component="button" inherit ta="left" onClick={() => onOpen(node.audience)}>
          {describe(node).phrase}
        </Anchor>
      );
    case "tag":
    case "range":
    case "has":
    case "text":
    case "anniversary":
    case "top":
    case "sharing": {
      // What the user has now says nothing of a past day.
      const tags = asOfOf(node) ? heldThen : profile.tags;
      if (!tags) return describe(node).phrase;
      const held = heldFor(tags, node.type === "top" ? { ...node, tag: node.by } : node);
      return (
        <>
          {describe(node).phrase}
          <Hint>
            {held
              ? t(heldThen ? "users.why.had" : "users.why.has", {
                  values: valuesOf(held, VALUES_NAMED),
                })
              : t(heldThen ? "users.why.hadNoValue" : "users.why.noValue")}
          </Hint>
        </>
      );
    }
    default:
      return describe(node).phrase;
  }
}

function Reasons({ membership, ...subject }: Subject & { membership: Membership }): ReactNode {
  const t = useTranslations("users.why");
  const { audience, member, nodes } = membership;
  const [onlyDecisive, setOnlyDecisive] = useState(nodes.length > LONG_RULE_NODES);
  return (
    <div data-testid="explanation" data-member={member} className={classes.explanation}>
      <Group justify="space-between" wrap="nowrap" className={classes.verdict}>
        <Text size="sm" fw={600} role="status">
          {t(member ? "in" : "out", { name: audience.name })}
        </Text>
        <Anchor
          component={Link}
          href={`/audiences/${audience.id}`}
          size="xs"
          c="inherit"
          underline="always"
          flex="none"
        >
          {t("open")}
        </Anchor>
      </Group>
      {nodes.length === 0 && <Text size="sm">{t(member ? "listed" : "notListed")}</Text>}
      <ul className={classes.nodes}>
        {[...nodes.entries()]
          .filter(([, { decisive }]) => decisive || !onlyDecisive)
          .map(([place, { node, depth, excluded, matches, decisive, heldThen }]) => {
            const Mark = matches ? IconCheck : IconX;
            const next = nodes[place + 1];
            // A user may be in a node's input and still miss its cut, and then the node itself is the reason.
            const hasDeeperReason =
              !!next && next.depth > depth && (next.decisive || !isComparing(node));
            return (
              <li key={place} style={{ marginLeft: Math.min(depth, DEEPEST_INDENT) * INDENT_PX }}>
                <Mark
                  size={16}
                  stroke={2.5}
                  className={classes.mark}
                  data-matches={matches}
                  role="img"
                  aria-label={t(matches ? "matches" : "fails")}
                />
                <Box flex={1} miw={0}>
                  {excluded && (
                    <b className={classes.excluded}>{t(matches ? "excluded" : "notExcluded")} </b>
                  )}
                  <Words node={node} heldThen={heldThen} {...subject} />
                </Box>
                {decisive && !hasDeeperReason && (
                  <span className={classes.reason}>{t("reason")}</span>
                )}
              </li>
            );
          })}
      </ul>
      {nodes.some(({ decisive }) => !decisive) && (
        <Switch
          size="xs"
          label={t("onlyReasons")}
          checked={onlyDecisive}
          onChange={(event) => setOnlyDecisive(event.target.checked)}
        />
      )}
    </div>
  );
}

/** An audience's rule, each node marked with whether this user is among its members. */
export function Explanation({ audience, ...subject }: Subject & { audience: string }): ReactNode {
  const query = useQuery(
    useTRPC().users.explain.queryOptions({ id: subject.profile.id, audience }, ONLY_WHEN_ASKED),
  );
  return (
    <QueryState query={query}>
      {(membership) => <Reasons key={audience} membership={membership} {...subject} />}
    </QueryState>
  );
}
