import {
  Button,
  Checkbox,
  CloseButton,
  Group,
  NumberInput,
  Stack,
  Text,
  TextInput,
} from "@mantine/core";
import { IconPlus } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Hint } from "@/components/ui/text";
import { MOST_ARMS } from "@/server/shared/deliveries";
import {
  type ArmDraft,
  findArmsProblem,
  toArmDraft,
  toArmRequest,
  totalPercent,
} from "./arms-draft";
import { ArmSwatch, SharesBar } from "./shares-bar";

interface ArmsFieldsProps {
  arms: readonly ArmDraft[];
  /** Once a delivery exists, only its arms' names and shares can change. */
  fixed?: boolean;
  onChange(arms: ArmDraft[]): void;
}

export function ArmsFields({ arms, fixed, onChange }: ArmsFieldsProps): ReactNode {
  const t = useTranslations("deliveries.arms");
  const problem = findArmsProblem(arms);
  const total = totalPercent(arms);

  function add(): void {
    const percent = Math.max(0, Math.round((100 - total) * 100) / 100);
    const name = t("numbered", { position: arms.length + 1 });
    onChange([...arms, toArmDraft({ name, percent, holdout: false })]);
  }

  return (
    <Stack gap="xs">
      {arms.map((arm, index) => {
        const change = (fields: Partial<ArmDraft>): void =>
          onChange(arms.with(index, { ...arm, ...fields }));
        return (
          <Group
            key={arm.id}
            gap="sm"
            wrap="nowrap"
            role="group"
            aria-label={t("numbered", { position: index + 1 })}
          >
            <ArmSwatch holdout={arm.holdout} position={index} />
            <TextInput
              flex={1}
              aria-label={t("name")}
              maxLength={60}
              value={arm.name}
              onChange={(event) => change({ name: event.target.value })}
            />
            <NumberInput
              w={100}
              aria-label={t("share")}
              rightSection={
                <Hint size="sm" pr={8}>
                  %
                </Hint>
              }
              min={0}
              max={100}
              decimalScale={2}
              allowNegative={false}
              value={arm.percent}
              onChange={(percent) => change({ percent })}
            />
            <Checkbox
              label={t("holdout")}
              disabled={fixed}
              checked={arm.holdout}
              onChange={(event) => change({ holdout: event.target.checked })}
            />
            {!fixed && (
              <CloseButton
                aria-label={t("remove")}
                disabled={arms.length <= 2}
                onClick={() => onChange(arms.toSpliced(index, 1))}
              />
            )}
          </Group>
        );
      })}
      <SharesBar arms={arms.map(toArmRequest)} />
      <Group justify="space-between">
        <Text size="sm" c={problem ? "red" : "dimmed"} role="status" flex={1}>
          {problem ? t(`problems.${problem}`, { total }) : t(fixed ? "editHint" : "fixedHint")}
        </Text>
        {!fixed && (
          <Button
            variant="subtle"
            size="compact-sm"
            leftSection={<IconPlus size={14} />}
            disabled={arms.length >= MOST_ARMS}
            onClick={add}
          >
            {t("add")}
          </Button>
        )}
      </Group>
    </Stack>
  );
}
