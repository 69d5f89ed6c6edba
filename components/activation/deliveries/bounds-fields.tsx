import { Group, NumberInput, Stack } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { type Bounds, boundsSchema, LEAST_GUARDED } from "@/server/shared/delivery-bounds";
import { Hint } from "../../ui/text";

/** The bounds as they are typed: a percentage and a multiple, or empty for no bound. */
export type BoundsDraft = Record<keyof Bounds, number | string>;

export function toBoundsDraft({ shrink, growth }: Bounds): BoundsDraft {
  return { shrink: shrink === null ? "" : Number((100 * shrink).toFixed(6)), growth: growth ?? "" };
}

/** The bounds to save, or undefined while a field is out of range. */
export function toBounds({ shrink, growth }: BoundsDraft): Bounds | undefined {
  return boundsSchema.safeParse({
    shrink: shrink === "" ? null : Number(shrink) / 100,
    growth: growth === "" ? null : Number(growth),
  }).data;
}

interface BoundsFieldsProps {
  value: BoundsDraft;
  onChange(value: BoundsDraft): void;
}

export function BoundsFields({ value, onChange }: BoundsFieldsProps): ReactNode {
  const t = useTranslations("deliveries.bounds");
  return (
    <Stack gap={6}>
      <Group grow align="flex-start">
        {(["shrink", "growth"] as const).map((bound) => (
          <NumberInput
            key={bound}
            label={t(bound)}
            placeholder={t("never")}
            suffix={bound === "shrink" ? "%" : "×"}
            allowNegative={false}
            hideControls
            error={
              !toBounds({ shrink: "", growth: "", [bound]: value[bound] }) && t(`range.${bound}`)
            }
            value={value[bound]}
            onChange={(typed) => onChange({ ...value, [bound]: typed })}
          />
        ))}
      </Group>
      <Hint>{t("hint", { least: LEAST_GUARDED })}</Hint>
    </Stack>
  );
}
