import { Group, Stack } from "@mantine/core";
import { IconArrowUp, IconX } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { EVENT_RULE_LIMITS, type PropertyTest, type Step } from "@/server/shared/rule";
import { Tool } from "../../ui/tool";
import classes from "./fields.module.css";
import { AddingSelect, EventSelect } from "./name-select";
import { PropertyTestFields } from "./property-test";
import { useEventNames } from "./use-event-names";

interface StepFieldsProps {
  label: string;
  step: Step | undefined;
  tools?: ReactNode;
  onChange(step: Step, mergeKey?: string): void;
}

/** An event, and what its properties have to be. */
export function StepFields({ label, step, tools, onChange }: StepFieldsProps): ReactNode {
  const t = useTranslations("eventFields");
  const properties = useEventNames().propertiesOf(step?.event);
  const { event = "", where = [] } = step ?? {};

  const setTests = (tests: PropertyTest[], mergeKey?: string): void =>
    onChange({ event, where: tests.length > 0 ? tests : undefined }, mergeKey);

  function addTest(property: string): void {
    const isNumber = properties.find(({ name }) => name === property)?.numeric;
    setTests([...where, isNumber ? { property } : { property, in: [] }]);
  }

  return (
    <Stack gap={6} role="group" aria-label={label}>
      <Group gap={2} wrap="nowrap" align="flex-end">
        <EventSelect
          flex={1}
          label={label}
          placeholder={t("chooseEvent")}
          value={step?.event}
          onChange={(next) => onChange({ event: next, where: step?.where })}
        />
        {tools}
      </Group>
      {[...where.entries()].map(([place, test]) => (
        <PropertyTestFields
          key={`${place} ${test.property}`}
          event={event}
          test={test}
          onChange={(next, key) => setTests(where.with(place, next), key && `${place}:${key}`)}
          onRemove={() => setTests(where.toSpliced(place, 1))}
        />
      ))}
      {properties.length > 0 && where.length < EVENT_RULE_LIMITS.tests && (
        <AddingSelect
          key={where.length}
          names={properties.map(({ name }) => name)}
          label={t("addTest")}
          onAdd={addTest}
        />
      )}
    </Stack>
  );
}

interface StepListProps {
  steps: Step[];
  onChange(steps: Step[], mergeKey?: string): void;
}

/** The steps of a sequence or a funnel. */
export function StepList({ steps, onChange }: StepListProps): ReactNode {
  const t = useTranslations("eventFields");
  return (
    <div className={classes.steps}>
      {[...steps.entries()].map(([place, step]) => (
        <StepFields
          key={place}
          label={t("step", { position: place + 1 })}
          step={step}
          onChange={(next, key) => onChange(steps.with(place, next), key && `${place}:${key}`)}
          tools={
            <>
              {place > 0 && (
                <Tool
                  label={t("earlier", { position: place + 1 })}
                  icon={IconArrowUp}
                  onClick={() => onChange(steps.toSpliced(place, 1).toSpliced(place - 1, 0, step))}
                />
              )}
              <Tool
                label={t("removeStep", { position: place + 1 })}
                icon={IconX}
                onClick={() => onChange(steps.toSpliced(place, 1))}
              />
            </>
          }
        />
      ))}
      {steps.length < EVENT_RULE_LIMITS.steps && (
        <EventSelect
          key={`next ${steps.length}`}
          label={t("step", { position: steps.length + 1 })}
          placeholder={t("addStep")}
          value={undefined}
          onChange={(event) => onChange([...steps, { event }])}
        />
      )}
    </div>
  );
}
