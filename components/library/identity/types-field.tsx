import { Checkbox, Group } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { QueryState } from "../../ui/states";
import { Hint } from "../../ui/text";
import { useIdentifierTypes } from "../../ui/use-identifier-types";

interface TypesFieldProps {
  value: string[];
  /** Also offers the types that nobody has yet, for a rule that waits for them. */
  withUnloaded?: boolean;
  onChange(keys: string[]): void;
}

export function TypesField({ value, withUnloaded, onChange }: TypesFieldProps): ReactNode {
  const t = useTranslations("identity.types");
  return (
    <QueryState query={useIdentifierTypes()}>
      {({ types }) => {
        const offered = types.filter(
          ({ key, loaded }) => withUnloaded || loaded || value.includes(key),
        );
        if (offered.length === 0) return <Hint size="sm">{t("none")}</Hint>;
        return (
          <Checkbox.Group
            label={t("label")}
            description={t("hint")}
            value={value}
            onChange={onChange}
          >
            <Group mt="xs" style={{ rowGap: 10 }}>
              {offered.map(({ key, name }) => (
                <Checkbox key={key} value={key} label={name} />
              ))}
            </Group>
          </Checkbox.Group>
        );
      }}
    </QueryState>
  );
}
