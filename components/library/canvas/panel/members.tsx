import { Anchor, Code, Group, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { RuleContent } from "@/server/shared/rule";
import { userHref } from "../../../fields/user-href";
import { Link } from "../../../ui/link";
import { LoadingState, QueryState } from "../../../ui/states";
import { useTRPC } from "../../../ui/trpc";
import { useFormat } from "../../../ui/use-format";
import { useIdentifierName } from "../../../ui/use-identifier-types";
import { useCan } from "../../../ui/visitor";
import { Section } from "../parts/section";
import { useStatus } from "../state/editor-state";
import { WHILE_CURRENT } from "../state/use-graph-status";
import classes from "./panel.module.css";

export function Reach({ rule, count }: { rule: RuleContent; count: number }): ReactNode {
  const t = useTranslations("canvas.panel");
  const format = useFormat();
  const nameOf = useIdentifierName();
  const query = useQuery(useTRPC().estimates.reach.queryOptions({ rule }, WHILE_CURRENT));
  return (
    <Section title={t("reach")}>
      <QueryState query={query} loading={<LoadingState rows={2} height={16} />}>
        {({ identifiers }) => (
          <Stack gap={3} fz="xs">
            {identifiers.length === 0 && <Text size="xs">{t("noIdentifiers")}</Text>}
            {identifiers.map(({ type, name, users }) => (
              <div key={type} className={classes.line}>
                <Text span inherit flex={1}>
                  {nameOf(type, name)}
                </Text>
                <Text span inherit c="dimmed">
                  {format.share(users, count)}
                </Text>
                <Text span inherit fw={600} miw={56} ta="right">
                  {format.count(users)}
                </Text>
              </div>
            ))}
          </Stack>
        )}
      </QueryState>
    </Section>
  );
}

/** Members are shown only on request: these are real people's IDs, and the screen is often shared. */
export function MemberSample({ rule }: { rule: RuleContent }): ReactNode {
  const t = useTranslations("canvas.panel");
  const can = useCan();
  const { audienceId } = useStatus();
  const [wanted, setWanted] = useState(false);
  const query = useQuery(
    useTRPC().estimates.sample.queryOptions({ rule }, { ...WHILE_CURRENT, enabled: wanted }),
  );
  return (
    <Section title={t("sample")}>
      {wanted ? (
        <QueryState query={query} loading={<LoadingState rows={2} height={16} />}>
          {({ users }) => (
            <Group gap={4} data-testid="member-sample">
              {users.map((user) =>
                can("users:read") ? (
                  <Anchor
                    key={user}
                    component={Link}
                    href={userHref(user, audienceId)}
                    title={t("lookUp")}
                  >
                    <Code c="inherit">{user}</Code>
                  </Anchor>
                ) : (
                  <Code key={user}>{user}</Code>
                ),
              )}
            </Group>
          )}
        </QueryState>
      ) : (
        <Anchor component="button" size="xs" onClick={() => setWanted(true)}>
          {t("showSample")}
        </Anchor>
      )}
    </Section>
  );
}
