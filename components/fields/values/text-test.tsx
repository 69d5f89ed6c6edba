import { Group, NativeSelect, TextInput } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import {
  TEXT_OPERATORS,
  type TextOperator,
  type TextTests,
  textTestsOf,
} from "@/server/shared/text-tests";

interface TextTestFieldsProps<Tests extends TextTests> {
  tests: Tests;
  onChange(tests: Tests, mergeKey?: string): void;
}

/** A row for each test. The pages make only one, but a rule from the API may have several. */
export function TextTestFields<Tests extends TextTests>({
  tests,
  onChange,
}: TextTestFieldsProps<Tests>): ReactNode {
  const t = useTranslations("valueFields.text");
  return [...textTestsOf(tests).entries()].map(([place, [operator, part]]) => (
    <Group key={place} gap={4} wrap="nowrap">
      <NativeSelect
        size="xs"
        w={116}
        flex="none"
        aria-label={t("operator")}
        data={TEXT_OPERATORS.map((value) => ({ value, label: t(value) }))}
        value={operator}
        onChange={({ target }) =>
          onChange({ ...tests, [operator]: undefined, [target.value as TextOperator]: part })
        }
      />
      <TextInput
        size="xs"
        flex={1}
        maxLength={1000}
        data-autofocus
        aria-label={t("part")}
        placeholder={t("part")}
        value={part}
        onChange={({ target }) => onChange({ ...tests, [operator]: target.value }, operator)}
      />
    </Group>
  ));
}
