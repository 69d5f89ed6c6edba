import { Checkbox, MultiSelect, NativeSelect, SimpleGrid, Stack } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import {
  AGGREGATES,
  type Aggregate,
  isOfNumbers,
  kindOfAggregate,
  namedValueOf,
  needsProperty,
} from "@/server/shared/behaviours";
import { MOST_DIMENSIONS } from "@/server/shared/dimensions";
import { LookupSelect } from "../../fields/events/lookup-select";
import { PropertySelect } from "../../fields/events/name-select";
import { StepFields } from "../../fields/events/step-fields";
import { useEventNames } from "../../fields/events/use-event-names";
import { WholeNumberInput } from "../../ui/whole-number-input";
import type { BehaviourDraft } from "./draft";
import { WindowsField } from "./windows-field";

interface DefinitionFieldsProps {
  draft: BehaviourDraft;
  onChange(change: Partial<BehaviourDraft>): void;
}

function AggregateFields({ draft, onChange }: DefinitionFieldsProps): ReactNode {
  const t = useTranslations("behaviours");
  const { aggregate, step, property, lookup, percentile } = draft;
  return (
    <>
      <NativeSelect
        size="xs"
        label={t("aggregate")}
        data={AGGREGATES.map((value) => ({ value, label: t(`aggregates.${value}`) }))}
        value={aggregate}
        onChange={({ target }) => onChange({ aggregate: target.value as Aggregate })}
      />
      {aggregate === "percentile" && (
        <WholeNumberInput
          size="xs"
          label={t("percentile")}
          min={1}
          max={99}
          value={percentile}
          onChange={(next) => onChange({ percentile: next })}
        />
      )}
      {needsProperty(aggregate) && (
        <PropertySelect
          label={t("property")}
          event={step?.event}
          wantsNumbers={isOfNumbers(aggregate)}
          value={property}
          onChange={(next) => onChange({ property: next })}
        />
      )}
      {needsProperty(aggregate) && property !== undefined && (
        <LookupSelect
          label={t("lookUp", { property })}
          none={t("noLookup")}
          value={lookup}
          onChange={(next) => onChange({ lookup: next })}
        />
      )}
    </>
  );
}

function DimensionsFields({ draft: { step, by }, onChange }: DefinitionFieldsProps): ReactNode {
  const t = useTranslations("behaviours");
  const names = useEventNames()
    .propertiesOf(step?.event)
    .map(({ name }) => name);
  const named = by.map(namedValueOf);
  const chosen = [...new Set(named.map(({ property }) => property))];

  function choose(properties: string[]): void {
    const kept = by.filter((own) => properties.includes(namedValueOf(own).property));
    const added = properties.filter((property) => !chosen.includes(property));
    onChange({ by: [...kept, ...added].slice(0, MOST_DIMENSIONS - 1) });
  }

  // One key can lead to two columns, such as a product's category and its brand.
  const [only] = named;
  const spare =
    only?.lookup && named.length === 1 ? [{ property: only.property, lookup: undefined }] : [];
  return (
    <>
      <MultiSelect
        size="xs"
        searchable
        hidePickedOptions
        label={t("by")}
        description={t("byHint")}
        inputWrapperOrder={["label", "input", "description"]}
        maxValues={MOST_DIMENSIONS - 1}
        data={[...new Set([...names, ...chosen])]}
        value={chosen}
        onChange={choose}
      />
      {[...[...named, ...spare].entries()].map(([place, { property, lookup }]) => {
        const isFurther = place > 0 && property === only?.property;
        return (
          <LookupSelect
            key={place}
            label={t(isFurther ? "byFurtherColumn" : "byColumn", { property })}
            none={t(isFurther ? "noColumn" : "noLookup")}
            value={lookup}
            onChange={(next) => {
              const replacement = next ? [{ property, lookup: next }] : isFurther ? [] : [property];
              onChange({ by: by.toSpliced(place, 1, ...replacement) });
            }}
          />
        );
      })}
    </>
  );
}

export function DefinitionFields(props: DefinitionFieldsProps): ReactNode {
  const t = useTranslations("behaviours");
  const { draft, onChange } = props;
  return (
    <SimpleGrid cols={2} spacing="xl">
      <StepFields label={t("event")} step={draft.step} onChange={(step) => onChange({ step })} />
      <Stack gap="sm">
        <AggregateFields {...props} />
        <WindowsField value={draft.windows} onChange={(windows) => onChange({ windows })} />
        <DimensionsFields {...props} />
        {kindOfAggregate(draft.aggregate) === "number" && (
          <Checkbox
            size="xs"
            label={t("score")}
            description={t("scoreHint")}
            checked={draft.score}
            onChange={({ target }) => onChange({ score: target.checked })}
          />
        )}
      </Stack>
    </SimpleGrid>
  );
}
