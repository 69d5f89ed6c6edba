import { Card, Radio, Stack } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import classes from "./imports.module.css";

interface ModeCardProps {
  /** What is loaded, which decides the wording. */
  of: "imports" | "sources";
  /** Undefined until someone has chosen. */
  replace: boolean | undefined;
  onChange(replace: boolean): void;
}

/** Whether a load updates its own users, or also clears its tags for all others. */
export function ModeCard({ of, replace, onChange }: ModeCardProps): ReactNode {
  const t = useTranslations();
  const chosen = replace ? "replace" : "update";
  return (
    <Card p="lg">
      <Radio.Group
        label={t(`${of}.mode.title`)}
        labelProps={{ fz: "md", fw: 600 }}
        value={replace === undefined ? null : chosen}
        onChange={(mode) => onChange(mode === "replace")}
      >
        <Stack mt="sm" gap="sm" className={classes.choice}>
          {(["update", "replace"] as const).map((mode) => (
            <Radio
              key={mode}
              value={mode}
              label={t(`imports.mode.${mode}`)}
              description={t(`${of}.mode.${mode}Hint`)}
            />
          ))}
        </Stack>
      </Radio.Group>
    </Card>
  );
}
