import { Group, NumberInput, Select } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { ChoiceField } from "@/components/ui/choice-field";
import { useAudienceOptions } from "../../fields/audiences/use-audience-options";
import { ErrorState } from "../../ui/states";
import { useTRPC } from "../../ui/trpc";
import { useCan } from "../../ui/visitor";
import { useChoices } from "./use-choices";

const TYPING_MS = 500;
const FIELD = { flex: 1, miw: 180, searchable: true };

function ArmFields(): ReactNode {
  const t = useTranslations("lift");
  const [{ delivery, treatment, control }, choose] = useChoices();
  const { data, error, refetch } = useQuery(useTRPC().deliveries.list.queryOptions({ limit: 500 }));
  if (error) return <ErrorState error={error} onRetry={refetch} />;
  const split = data?.deliveries.filter(({ arms }) => arms.length > 1) ?? [];
  const arms = split.find(({ id }) => id === delivery)?.arms ?? [];
  const armField = {
    ...FIELD,
    data: arms.map(({ name }) => name),
    disabled: arms.length === 0,
    clearable: true,
    clearButtonProps: { "aria-label": t("clear") },
  };
  return (
    <>
      <Select
        {...FIELD}
        label={t("delivery")}
        placeholder={t("chooseDelivery")}
        nothingFoundMessage={t("noDelivery")}
        allowDeselect={false}
        data={split.map(({ id, name }) => ({ value: id, label: name }))}
        value={delivery}
        onChange={(id) => choose({ delivery: id, treatment: null, control: null })}
      />
      <Select
        {...armField}
        label={t("treatment")}
        placeholder={t("otherArms")}
        value={treatment}
        onChange={(name) => choose({ treatment: name })}
      />
      <Select
        {...armField}
        label={t("control")}
        placeholder={t("holdout")}
        value={control}
        onChange={(name) => choose({ control: name })}
      />
    </>
  );
}

function AudienceFields(): ReactNode {
  const t = useTranslations("lift");
  const [choices, choose] = useChoices();
  const { options } = useAudienceOptions([choices.treatment, choices.control]);
  const plan = useDebouncedCallback(
    (typed: string | number) => choose({ planned: String(typed) }),
    TYPING_MS,
  );
  return (
    <>
      {(["treatment", "control"] as const).map((side) => (
        <Select
          {...FIELD}
          key={side}
          label={t(side)}
          placeholder={t("chooseAudience")}
          allowDeselect={false}
          data={options}
          value={choices[side]}
          onChange={(id) => choose({ [side]: id })}
        />
      ))}
      <NumberInput
        w={190}
        label={t("planned")}
        placeholder={t("optional")}
        suffix="%"
        max={99.99}
        clampBehavior="strict"
        allowNegative={false}
        hideControls
        defaultValue={choices.planned ?? undefined}
        onChange={plan}
      />
    </>
  );
}

export function GroupFields(): ReactNode {
  const t = useTranslations("lift");
  const [{ delivery, treatment, control }, choose] = useChoices();
  const seesDeliveries = useCan()("packages:read");
  const hasAudiences = !delivery && Boolean(treatment ?? control);
  const [kind, setKind] = useState<"arms" | "audiences">(
    seesDeliveries && !hasAudiences ? "arms" : "audiences",
  );
  // The fields are hidden from a visitor who may not list deliveries. The result still names the
  // arms.
  if (delivery && !seesDeliveries) return null;
  return (
    <Group align="flex-start">
      {seesDeliveries && (
        <ChoiceField
          label={t("compare")}
          w={280}
          options={["arms", "audiences"]}
          nameOf={t}
          value={kind}
          onChange={(next) => {
            setKind(next);
            choose({ delivery: null, treatment: null, control: null, planned: null });
          }}
        />
      )}
      {kind === "arms" ? <ArmFields /> : <AudienceFields />}
    </Group>
  );
}
