import { Checkbox, Group, NativeSelect, Paper, SimpleGrid } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { type ColumnChoices, type ColumnPlan, PROPERTY_READINGS } from "./choices";

interface PropertiesFieldProps {
  label: string;
  description: string;
  plan: ColumnPlan;
  onChange(change: ColumnChoices): void;
}

/** Which columns are kept, and how each is read. */
export function PropertiesField({ plan, onChange, ...words }: PropertiesFieldProps): ReactNode {
  const t = useTranslations("events.wizard");
  const { others, skip = [], readings = {} } = plan;
  const options = [
    { value: "", label: t("readings.automatic") },
    ...PROPERTY_READINGS.map((value) => ({ value, label: t(`readings.${value}`) })),
  ];
  function setReading(name: string, chosen: string): void {
    const reading = PROPERTY_READINGS.find((known) => known === chosen);
    onChange({ readings: { ...readings, [name]: reading } });
  }
  return (
    <Checkbox.Group
      {...words}
      value={others.filter((name) => !skip.includes(name))}
      onChange={(kept) => onChange({ skip: others.filter((name) => !kept.includes(name)) })}
    >
      <SimpleGrid mt="xs" cols={{ base: 1, sm: 2, lg: 3 }} spacing="xs">
        {others.map((name) => (
          <Paper key={name} withBorder p={4} pl="xs">
            <Group gap="xs" justify="space-between" wrap="nowrap">
              <Checkbox value={name} label={name} style={{ overflowWrap: "anywhere" }} />
              <NativeSelect
                size="xs"
                flex="none"
                aria-label={t("readingOf", { name })}
                disabled={skip.includes(name)}
                data={options}
                value={Object.hasOwn(readings, name) ? (readings[name] ?? "") : ""}
                onChange={({ target }) => setReading(name, target.value)}
              />
            </Group>
          </Paper>
        ))}
      </SimpleGrid>
    </Checkbox.Group>
  );
}
