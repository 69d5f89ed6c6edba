"use client";

import { Anchor, Button, Card } from "@mantine/core";
import { IconListNumbers, IconPlus } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { GroupSummary } from "@/server/shared/priorities";
import { Link } from "../../ui/link";
import { Page } from "../../ui/page";
import { Rows } from "../../ui/rows";
import { EmptyState, QueryState } from "../../ui/states";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { useSearchParameter } from "../../ui/use-search-parameter";
import { IfCan } from "../../ui/visitor";
import { GroupEditor } from "./group-editor";

const NEW = "new";

function GroupList({ groups }: { groups: GroupSummary[] }): ReactNode {
  const t = useTranslations("priorities");
  const format = useFormat();
  if (groups.length === 0)
    return (
      <EmptyState
        icon={<IconListNumbers />}
        title={t("emptyTitle")}
        description={t("emptyDescription")}
      />
    );
  return (
    <Rows
      rows={groups}
      keyOf={({ id }) => id}
      columns={[
        {
          heading: t("name"),
          cell: ({ id, name }) => (
            <Anchor component={Link} href={`/audiences/priorities?group=${id}`} size="sm" fw={500}>
              {name}
            </Anchor>
          ),
        },
        {
          heading: t("order"),
          cell: ({ places }) => places.map(({ audience }) => audience.name).join(" → "),
        },
        {
          heading: t("changed"),
          kind: "number",
          cell: ({ updatedAt }) => format.relative(updatedAt),
        },
      ]}
    />
  );
}

export function PrioritiesPage(): ReactNode {
  const t = useTranslations("priorities");
  const [chosen, choose] = useSearchParameter("group");
  const query = useQuery(useTRPC().priorities.list.queryOptions());
  const saved = query.data?.groups.find(({ id }) => id === chosen);
  if (saved || chosen === NEW)
    return <GroupEditor key={`${chosen} ${saved?.updatedAt}`} saved={saved} onLeave={choose} />;
  return (
    <Page
      title={t("title")}
      description={t("description")}
      actions={
        <IfCan scope="audiences:write">
          <Button
            component={Link}
            href={`/audiences/priorities?group=${NEW}`}
            leftSection={<IconPlus size={16} />}
          >
            {t("new")}
          </Button>
        </IfCan>
      }
    >
      <QueryState query={query}>
        {({ groups }) => (
          <Card py="xs">
            <GroupList groups={groups} />
          </Card>
        )}
      </QueryState>
    </Page>
  );
}
