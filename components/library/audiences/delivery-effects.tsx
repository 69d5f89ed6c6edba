import { Badge, Group, Stack, Text } from "@mantine/core";
import { IconSend } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { DeliveryEffect } from "@/server/shared/audiences";
import { Hint } from "../../ui/text";
import { useFormat } from "../../ui/use-format";

/** The deliveries that a change to an audience reaches, with their sizes before and after. */
export function DeliveryEffects({ effects }: { effects: readonly DeliveryEffect[] }): ReactNode {
  const t = useTranslations("audiences.effects");
  const format = useFormat();
  if (effects.length === 0) return null;
  return (
    <Stack gap="xs">
      <Text size="sm">{t("intro", { count: effects.length })}</Text>
      <Stack component="ul" gap={6} m={0} p={0} mah={240} style={{ overflowY: "auto" }}>
        {effects.map(({ id, name, before, after, willHold, needsApproval }) => (
          <Group
            component="li"
            key={id}
            gap={8}
            wrap="nowrap"
            bg="var(--page)"
            bdrs="md"
            px="sm"
            py={6}
          >
            <IconSend size={15} aria-hidden />
            <Text size="sm" fw={500} flex={1} truncate>
              {name}
            </Text>
            {needsApproval && <Badge color="yellow">{t("needsApproval")}</Badge>}
            {willHold && <Badge color="orange">{t("willHold")}</Badge>}
            <Text size="sm">
              {t("sizes", { before: format.count(before), after: format.count(after) })}
            </Text>
          </Group>
        ))}
      </Stack>
      {effects.some(({ needsApproval }) => needsApproval) && <Hint>{t("approvalHint")}</Hint>}
      {effects.some(({ willHold }) => willHold) && <Hint>{t("holdHint")}</Hint>}
    </Stack>
  );
}
