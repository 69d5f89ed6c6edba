import { ActionIcon, Anchor, Badge, Box, Button, Card, Group, Text, Title } from "@mantine/core";
import { IconArrowRight, IconDownload, IconTrash } from "@tabler/icons-react";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import Link from "next/link";
import { useTranslations } from "next-intl";
import { Fragment, type ReactNode, useState } from "react";
import type { Package } from "@/server/shared/packages";
import { ConfirmDialog } from "../ui/confirm-dialog";
import { JobProgress } from "../ui/job-progress";
import { ErrorState } from "../ui/states";
import { useTRPC } from "../ui/trpc";
import { useFormat } from "../ui/use-format";
import { useIdentifierTypes } from "../ui/use-identifier-types";
import { Links } from "./links";
import { useMayExport } from "./use-may-export";

function Figures({ item }: { item: Package }): ReactNode {
  const t = useTranslations("packages");
  const format = useFormat();
  const explanations = [
    item.members === 0 && t("noMembers"),
    item.membersWithId !== item.members &&
      t("someWithoutId", { count: Number(item.members) - Number(item.membersWithId) }),
    item.lines !== item.membersWithId && t("linesDiffer"),
  ];
  return (
    <Group gap="lg">
      {(["members", "membersWithId", "lines"] as const).map((figure, index) => (
        <Fragment key={figure}>
          {index > 0 && (
            <IconArrowRight size={16} color="var(--mantine-color-dimmed)" aria-hidden />
          )}
          <div>
            <Text size="xs" c="dimmed">
              {t(figure)}
            </Text>
            <Text size="xl" fw={600} lh={1.3} data-testid={figure}>
              {format.count(item[figure] ?? 0)}
            </Text>
          </div>
        </Fragment>
      ))}
      <Text size="xs" c="dimmed" flex={1} maw={420} ml="lg">
        {explanations.filter(Boolean).join(" ")}
      </Text>
    </Group>
  );
}

export function PackageCard({ item }: { item: Package }): ReactNode {
  const t = useTranslations("packages");
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const format = useFormat();
  const refresh = (): Promise<void> => queryClient.invalidateQueries(trpc.packages.pathFilter());
  const [deleting, setDeleting] = useState(false);
  const deletion = useMutation(trpc.packages.delete.mutationOptions({ onSuccess: refresh }));
  const types = useIdentifierTypes().data?.types;
  const mayExport = useMayExport();
  const typeName =
    item.idType === "user"
      ? t("userId")
      : (types?.find(({ key }) => key === item.idType)?.name ?? item.idType);
  return (
    <Card component="article" style={{ gap: 14 }}>
      <Group align="flex-start" wrap="nowrap" gap="xs">
        <Box flex={1} miw={0}>
          <Group gap={8}>
            <Title order={3} fz="md" style={{ overflowWrap: "anywhere" }}>
              <Anchor component={Link} href={`/audiences/${item.audienceId}`} inherit c="inherit">
                {item.audienceName}
              </Anchor>
            </Title>
            <Badge>{typeName}</Badge>
            <Badge color="gray">{t(`forms.${item.hash ?? "raw"}`)}</Badge>
          </Group>
          <Text size="xs" c="dimmed">
            {t("madeBy", { when: format.dateTime(item.createdAt), author: item.createdBy })}
          </Text>
        </Box>
        {item.state === "ready" && mayExport(item) && (
          <Button
            component="a"
            href={`/api/v1/packages/${item.id}/file`}
            size="xs"
            variant="default"
            leftSection={<IconDownload size={15} />}
          >
            {t("download", { size: format.bytes(item.bytes ?? 0) })}
          </Button>
        )}
        <ActionIcon
          variant="subtle"
          color="gray"
          size={30}
          aria-label={t("delete")}
          onClick={() => setDeleting(true)}
        >
          <IconTrash size={17} stroke={1.7} />
        </ActionIcon>
      </Group>
      {deleting && (
        <ConfirmDialog
          title={t("deleteTitle")}
          confirmLabel={t("delete")}
          pending={deletion.isPending}
          error={deletion.error}
          onConfirm={() => deletion.mutate({ id: item.id })}
          onClose={() => setDeleting(false)}
        >
          {t("deleteWarning")}
        </ConfirmDialog>
      )}
      {item.state === "building" && <JobProgress jobId={item.jobId} onEnd={refresh} />}
      {item.state === "failed" && <ErrorState error={item.error} />}
      {item.state === "ready" && <Figures item={item} />}
      {item.state === "ready" && <Links item={item} />}
    </Card>
  );
}
