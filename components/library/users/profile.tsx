import { Alert, Badge, Box, Card, Grid, Group, Stack, Text, Title } from "@mantine/core";
import { IconArrowsJoin, IconEyeOff } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { UserProfile } from "@/server/shared/users";
import { LibraryContext, useLibraryQueries } from "../../fields/library";
import { CopyIcon } from "../../ui/copy";
import { ErrorState, LoadingState, QueryState } from "../../ui/states";
import { Hint } from "../../ui/text";
import { statusOf, useTRPC } from "../../ui/trpc";
import { useIdentifierName } from "../../ui/use-identifier-types";
import { IfCan } from "../../ui/visitor";
import { AudiencesCard } from "./audiences-card";
import { EventsCard } from "./events-card";
import { ONLY_WHEN_ASKED } from "./look-up";
import { MergeActions } from "./merging/merge-actions";
import { shortId } from "./merging/origins";
import { PartsCard } from "./merging/parts-card";
import { IdentifierOrigins } from "./origin-notes";
import { UserActions } from "./requests/user-actions";
import { TagsCard } from "./tags-card";
import classes from "./users.module.css";

function IdentifiersCard({ profile }: { profile: UserProfile }): ReactNode {
  const t = useTranslations("users");
  const nameOf = useIdentifierName();
  const { identifiers, masked, parts } = profile;
  return (
    <Card component="section" aria-label={t("identifiers.title")} p="lg" style={{ gap: 8 }}>
      <Group justify="space-between">
        <Title order={3}>{t("identifiers.title")}</Title>
        {masked && identifiers.length > 0 && (
          <Badge color="gray" leftSection={<IconEyeOff size={12} />} title={t("identifiers.why")}>
            {t("identifiers.masked")}
          </Badge>
        )}
      </Group>
      {identifiers.length === 0 ? (
        <Hint size="sm">{t("identifiers.none")}</Hint>
      ) : (
        <dl className={classes.facts}>
          {identifiers.map(({ type, name, values, total }) => (
            <div key={type}>
              <dt>{nameOf(type, name)}</dt>
              <dd>
                {[...values.entries()].map(([place, value]) => (
                  <div key={place}>
                    <Group gap={4} wrap="nowrap" justify="space-between">
                      <Text span ff="monospace" fz={13}>
                        {value}
                      </Text>
                      {!masked && <CopyIcon text={value} />}
                    </Group>
                    <IdentifierOrigins type={type} value={value} parts={parts} />
                  </div>
                ))}
                {total > values.length && t("more", { count: total - values.length })}
              </dd>
            </div>
          ))}
        </dl>
      )}
    </Card>
  );
}

interface ProfileProps {
  id: string;
  /** What was searched for, which may be one of a merged user's other IDs. */
  typed: string | undefined;
  onErased(): void;
}

export function Profile({ id: asked, typed, onErased }: ProfileProps): ReactNode {
  const t = useTranslations("users");
  const { library } = useLibraryQueries();
  const query = useQuery(useTRPC().users.get.queryOptions({ id: asked }, ONLY_WHEN_ASKED));
  if (statusOf(query.error) === 404) {
    return <ErrorState error={query.error} />;
  }
  const { id = asked, parts = [] } = query.data ?? {};
  const oldId = parts.slice(1).find((part) => part.id === asked || part.id === typed)?.id;
  return (
    <LibraryContext value={library}>
      <Group justify="space-between" align="flex-end" wrap="nowrap">
        <Box>
          <Hint fw={500}>{t("userId")}</Hint>
          <Group gap={6} wrap="nowrap">
            <Title order={2} fz={20} style={{ overflowWrap: "anywhere" }}>
              {id}
            </Title>
            <CopyIcon text={id} />
          </Group>
        </Box>
        <Group gap="xs" wrap="nowrap" flex="none">
          <IfCan scope="users:merge">
            <MergeActions id={id} />
          </IfCan>
          <IfCan scope="privacy:write">
            <UserActions id={id} onErased={onErased} />
          </IfCan>
        </Group>
      </Group>
      {oldId !== undefined && (
        <Alert icon={<IconArrowsJoin />} role="status">
          {t("parts.oldId", { old: shortId(oldId), id: shortId(id) })}
        </Alert>
      )}
      {parts.length > 0 && <PartsCard parts={parts} />}
      <QueryState query={query} loading={<LoadingState rows={2} height={160} />}>
        {(profile) => (
          <Grid>
            <Grid.Col span={{ base: 12, md: 6 }}>
              <Stack>
                <IdentifiersCard profile={profile} />
                <TagsCard profile={profile} />
              </Stack>
            </Grid.Col>
            <Grid.Col span={{ base: 12, md: 6 }}>
              <Stack>
                <AudiencesCard profile={profile} />
                <EventsCard id={profile.id} />
              </Stack>
            </Grid.Col>
          </Grid>
        )}
      </QueryState>
    </LibraryContext>
  );
}
