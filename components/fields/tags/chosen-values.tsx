import { Group, Pill } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { RemovablePill } from "@/components/ui/removable-pill";
import type { AsOf, RuleValue } from "@/server/shared/rule";
import type { Tag } from "@/server/shared/tags";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { useValueLabel } from "../values/use-value-label";
import { valueIdentity } from "../values/value-identity";
import { useIsGuarded } from "./personal";

const PILLS_SHOWN = 30;

export interface ValuePickerProps {
  tag: Tag;
  /** A value for each of the tag's dimensions. */
  combination: string[];
  /** Set if the values are those of a past day. */
  asOf?: AsOf | undefined;
  chosen: RuleValue[];
  onChange(values: RuleValue[]): void;
}

/** The chosen values. One that no user has is marked, so that it is not taken for a real value of the tag. */
export function ChosenValues({
  tag,
  combination,
  asOf,
  chosen,
  onChange,
}: ValuePickerProps): ReactNode {
  const t = useTranslations("tagFields.values");
  const format = useFormat();
  const labelOf = useValueLabel();
  const shown = [...new Set(chosen.slice(0, PILLS_SHOWN).map(String))];
  const isGuarded = useIsGuarded(tag);
  const { data } = useQuery(
    useTRPC().tags.values.queryOptions(
      { key: tag.key, dimensions: combination, asOf, only: shown },
      { enabled: shown.length > 0 && !isGuarded, trpc: { abortOnUnmount: true } },
    ),
  );
  const held = data && new Set(data.values.map(({ value }) => valueIdentity(tag, value)));
  return (
    <Group gap={4}>
      {shown.map((value) => {
        const isUnknown = held?.has(valueIdentity(tag, value)) === false;
        return (
          <RemovablePill
            key={value}
            bg={isUnknown ? "var(--mantine-color-orange-light)" : "var(--hover)"}
            removeLabel={t("remove", { value: labelOf(tag, value) })}
            onRemove={() => onChange(chosen.filter((other) => String(other) !== value))}
          >
            {isUnknown ? t("nobody", { value: labelOf(tag, value) }) : labelOf(tag, value)}
          </RemovablePill>
        );
      })}
      {chosen.length > PILLS_SHOWN && <Pill>+{format.count(chosen.length - PILLS_SHOWN)}</Pill>}
    </Group>
  );
}
