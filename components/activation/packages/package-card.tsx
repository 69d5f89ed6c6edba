import { Anchor, Badge, Box, Card, Group, Title } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Hint } from "@/components/ui/text";
import type { Package } from "@/server/shared/packages";
import { DeleteButton } from "../../ui/delete-button";
import { Link } from "../../ui/link";
import { useTRPCClient } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { Links } from "../links/links";
import { usePresetName } from "../presets/use-presets";
import { useMayExport } from "../use-may-export";
import { useRefreshPackages } from "../use-refresh";
import { FormatBadges } from "./format-badges";
import { PackageBody, RebuildButton, StateBadge } from "./package-parts";

export function PackageCard({ item }: { item: Package }): ReactNode {
  const t = useTranslations("packages");
  const client = useTRPCClient();
  const format = useFormat();
  const refresh = useRefreshPackages();
  const presetName = usePresetName();
  const mayExport = useMayExport()(item);
  const { id, state, links, deliveryId } = item;
  return (
    <Card component="article" p="lg" style={{ gap: 14 }}>
      <Group align="flex-start" wrap="nowrap" gap="xs">
        <Box flex={1} miw={0}>
          <Group gap={8}>
            <Title order={3} fz="md" style={{ overflowWrap: "anywhere" }}>
              <Anchor
                component={Link}
                href={`/audiences/${item.audienceId}/details`}
                inherit
                c="inherit"
              >
                {item.audienceName}
              </Anchor>
            </Title>
            <Badge>{presetName(item.preset)}</Badge>
            <FormatBadges format={item} />
            <StateBadge item={item} />
          </Group>
          <Hint mt={2}>
            {t("madeBy", { when: format.dateTime(item.createdAt), author: item.createdBy })}
            {deliveryId && (
              <Anchor
                component={Link}
                href={`/deliveries/${deliveryId}`}
                inherit
                underline="always"
                ml={8}
              >
                {t("ofDelivery")}
              </Anchor>
            )}
          </Hint>
        </Box>
        <RebuildButton item={item} />
        {mayExport && (
          <DeleteButton
            label={t("delete")}
            title={t("deleteTitle")}
            warning={t("deleteWarning")}
            remove={() => client.packages.delete.mutate({ id }).then(refresh)}
          />
        )}
      </Group>
      <PackageBody item={item} />
      {(state === "ready" || links.length > 0) && (
        <Links
          target={{ kind: "package", id }}
          format={item}
          links={links}
          closed={state !== "ready"}
        />
      )}
    </Card>
  );
}
