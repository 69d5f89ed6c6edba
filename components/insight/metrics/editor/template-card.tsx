import {
  Button,
  Group,
  NativeSelect,
  NumberInput,
  SegmentedControl,
  SimpleGrid,
  Text,
} from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import {
  type MetricDraft,
  type MetricTemplate,
  metricTemplateSchema,
} from "@/server/shared/metrics";
import type { LookupColumn } from "@/server/shared/rule";
import { LookupSelect, useLookups } from "../../../fields/events/lookup-select";
import { EventSelect, PropertySelect } from "../../../fields/events/name-select";
import { Section } from "../../../ui/section";
import { ErrorState } from "../../../ui/states";
import { useTRPCClient } from "../../../ui/trpc";

type Type = MetricTemplate["type"];
type Amount = "days" | "halfLifeHours" | "minutes" | "periods" | "gapMinutes";

/** What each template asks for, and begins with. */
const AMOUNTS: Record<Type, Partial<Record<Amount, number | string>>> = {
  hot: { days: 3, halfLifeHours: 6 },
  rising: { minutes: 60, periods: 24 },
  plays: { days: 7, gapMinutes: 30 },
  features: { days: 30 },
};

interface Choices {
  event?: string;
  property?: string;
  sum?: string;
  lookup?: LookupColumn;
  table?: string;
}

export function TemplateCard({
  onFill,
}: {
  onFill(draft: MetricDraft, name: string): void;
}): ReactNode {
  const t = useTranslations("metrics.templates");
  const client = useTRPCClient();
  const tables = useLookups().map(({ name }) => name);
  const [type, setType] = useState<Type>("hot");
  const [amounts, setAmounts] = useState(AMOUNTS.hot);
  const [choices, setChoices] = useState<Choices>({});
  const choose = (fields: Choices): void => setChoices({ ...choices, ...fields });
  const { event, property, sum, lookup, table = tables[0] } = choices;

  const own = { hot: { lookup }, rising: { lookup }, plays: { table }, features: { sum } }[type];
  const template = metricTemplateSchema.safeParse({
    type,
    event,
    property,
    ...own,
    ...amounts,
  }).data;
  const fill = useMutation({
    mutationFn: (chosen: MetricTemplate) => client.metrics.template.query({ template: chosen }),
    onSuccess: (draft) => onFill(draft, t(`types.${type}`)),
  });
  return (
    <Section title={t("title")} description={t("hint")}>
      <SegmentedControl<Type>
        aria-label={t("title")}
        data={(Object.keys(AMOUNTS) as Type[]).map((value) => ({
          value,
          label: t(`types.${value}`),
        }))}
        value={type}
        onChange={(next) => {
          setType(next);
          setAmounts(AMOUNTS[next]);
        }}
      />
      <Text size="sm">{t(`descriptions.${type}`)}</Text>
      <SimpleGrid cols={{ base: 2, md: 5 }} style={{ alignItems: "end" }}>
        <EventSelect
          label={t("event")}
          value={event}
          onChange={(next) => setChoices({ event: next, table })}
        />
        <PropertySelect
          key={`item ${event}`}
          label={t("property")}
          event={event}
          value={property}
          onChange={(next) => choose({ property: next })}
        />
        {"lookup" in own && (
          <LookupSelect
            label={t("lookup")}
            none={t("items")}
            value={lookup}
            onChange={(next) => choose({ lookup: next })}
          />
        )}
        {type === "plays" && (
          <NativeSelect
            size="xs"
            label={t("table")}
            data={tables.length > 0 ? tables : [{ value: "", label: t("noTables") }]}
            value={table ?? ""}
            onChange={({ currentTarget }) => choose({ table: currentTarget.value })}
          />
        )}
        {type === "features" && (
          <PropertySelect
            key={`sum ${event}`}
            wantsNumbers
            clearable
            label={t("sum")}
            event={event}
            value={sum}
            onChange={(next) => choose({ sum: next })}
            onClear={() => choose({ sum: undefined })}
          />
        )}
        {(Object.keys(amounts) as Amount[]).map((name) => (
          <NumberInput
            key={name}
            size="xs"
            hideControls
            allowNegative={false}
            allowDecimal={name === "halfLifeHours"}
            label={t(`amounts.${name}`)}
            value={amounts[name]}
            onChange={(typed) => setAmounts({ ...amounts, [name]: typed })}
          />
        ))}
      </SimpleGrid>
      {fill.error && <ErrorState error={fill.error} />}
      <Group>
        <Button
          variant="default"
          disabled={!template}
          loading={fill.isPending}
          onClick={() => template && fill.mutate(template)}
        >
          {t("fill")}
        </Button>
      </Group>
    </Section>
  );
}
