"use client";

import { Button, Card } from "@mantine/core";
import { IconCirclesRelation, IconListNumbers, IconPlus, IconUpload } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Link } from "../../ui/link";
import { Page } from "../../ui/page";
import { EmptyState, QueryState } from "../../ui/states";
import { useTRPC } from "../../ui/trpc";
import { useCan } from "../../ui/visitor";
import { AudienceList } from "./audience-list";
import { ListDialog } from "./lists/list-dialog";

export function AudiencesPage(): ReactNode {
  const t = useTranslations("audiences");
  const can = useCan();
  const query = useQuery(useTRPC().audiences.summaries.queryOptions());
  const [uploading, setUploading] = useState(false);
  const actions = can("audiences:write") ? (
    <>
      <Button
        variant="default"
        leftSection={<IconUpload size={16} />}
        onClick={() => setUploading(true)}
      >
        {t("lists.upload")}
      </Button>
      <Button component={Link} href="/audiences/new" leftSection={<IconPlus size={16} />}>
        {t("create")}
      </Button>
    </>
  ) : (
    <Button component={Link} href="/audiences/new" variant="default">
      {t("explore")}
    </Button>
  );
  return (
    <Page
      title={t("title")}
      description={t("description")}
      actions={
        query.data?.length !== 0 && (
          <>
            <Button
              component={Link}
              href="/audiences/priorities"
              variant="default"
              leftSection={<IconListNumbers size={16} />}
            >
              {t("priorities")}
            </Button>
            {actions}
          </>
        )
      }
    >
      <QueryState query={query}>
        {(audiences) =>
          audiences.length > 0 ? (
            <AudienceList audiences={audiences} />
          ) : (
            <Card>
              <EmptyState
                icon={<IconCirclesRelation />}
                title={t("emptyTitle")}
                description={t("emptyDescription")}
              >
                {actions}
              </EmptyState>
            </Card>
          )
        }
      </QueryState>
      {uploading && <ListDialog onClose={() => setUploading(false)} />}
    </Page>
  );
}
