import { Box, Button, Card, Group, Title } from "@mantine/core";
import { IconPackage, IconPlus } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Hint } from "@/components/ui/text";
import { type Delivery, MOST_OUTPUTS } from "@/server/shared/deliveries";
import { DeleteButton } from "../../ui/delete-button";
import { Link } from "../../ui/link";
import { EmptyState } from "../../ui/states";
import { useTRPCClient } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { IfCan } from "../../ui/visitor";
import { Links } from "../links/links";
import { FormatBadges } from "../packages/format-badges";
import { PackageBody, RebuildButton, StateBadge } from "../packages/package-parts";
import { usePresetName } from "../presets/use-presets";
import { OutputSyncs } from "../syncs/output-syncs";
import { useMayExport } from "../use-may-export";
import { useRefreshPackages } from "../use-refresh";
import { OutputDialog } from "./output-dialog";

interface OutputCardProps {
  deliveryId: string;
  output: Delivery["outputs"][number];
}

function OutputCard({ deliveryId, output }: OutputCardProps): ReactNode {
  const t = useTranslations("deliveries.outputs");
  const client = useTRPCClient();
  const format = useFormat();
  const refresh = useRefreshPackages();
  const { id, latest, arms, columns, links } = output;
  const mayExport = useMayExport()(output);
  const name = usePresetName()(output.preset);
  const facts = [
    arms.length > 0 && t("ofArms", { arms: arms.join(", ") }),
    columns.length > 0 && t("withColumns", { columns: columns.join(", ") }),
    latest ? t("latest", { when: format.dateTime(latest.createdAt) }) : t("noPackage"),
  ];
  return (
    <Card component="article" aria-label={name} p="lg" style={{ gap: 14 }}>
      <Group align="flex-start" wrap="nowrap" gap="xs">
        <Box flex={1} miw={0}>
          <Group gap={8}>
            <Title order={3} fz="md">
              {name}
            </Title>
            <FormatBadges format={output} />
            {latest && <StateBadge item={latest} />}
          </Group>
          <Hint mt={2}>{facts.filter(Boolean).join(" · ")}</Hint>
        </Box>
        {latest && <RebuildButton item={latest} />}
        {mayExport && (
          <DeleteButton
            label={t("remove")}
            title={t("removeTitle")}
            warning={t("removeWarning")}
            remove={() => client.deliveries.removeOutput.mutate({ id }).then(refresh)}
          />
        )}
      </Group>
      {latest && <PackageBody item={latest} />}
      <OutputSyncs deliveryId={deliveryId} output={output} />
      <Links target={{ kind: "latest", id }} format={output} links={links} />
    </Card>
  );
}

function AddDialog({ delivery, onClose }: { delivery: Delivery; onClose(): void }): ReactNode {
  const refresh = useRefreshPackages();
  const client = useTRPCClient();
  return (
    <OutputDialog
      arms={delivery.arms}
      onAdd={(format, chosen) =>
        client.deliveries.addOutput
          .mutate({ id: delivery.id, ...format, arms: chosen?.map(({ name }) => name) })
          .then(refresh)
          .then(onClose)
      }
      onClose={onClose}
    />
  );
}

export function Outputs({ delivery }: { delivery: Delivery }): ReactNode {
  const t = useTranslations("deliveries.outputs");
  const [adding, setAdding] = useState(false);
  const { id, outputs } = delivery;
  return (
    <>
      <Group gap="xs" mb={-8}>
        <Title order={2} flex={1}>
          {t("title")}
        </Title>
        {outputs.length > 0 && (
          <Button component={Link} href={`/packages?delivery=${id}`} size="xs" variant="subtle">
            {t("allPackages")}
          </Button>
        )}
        <IfCan scope="packages:write">
          <Button
            size="xs"
            variant="light"
            leftSection={<IconPlus size={15} />}
            disabled={outputs.length >= MOST_OUTPUTS}
            onClick={() => setAdding(true)}
          >
            {t("add")}
          </Button>
        </IfCan>
      </Group>
      {outputs.length === 0 && (
        <Card>
          <EmptyState icon={<IconPackage />} title={t("empty")} description={t("description")} />
        </Card>
      )}
      {outputs.map((output) => (
        <OutputCard key={output.id} deliveryId={id} output={output} />
      ))}
      {adding && <AddDialog delivery={delivery} onClose={() => setAdding(false)} />}
    </>
  );
}
