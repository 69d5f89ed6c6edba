import { Box, Button, SimpleGrid, Text, ThemeIcon, UnstyledButton } from "@mantine/core";
import {
  IconArrowsRightLeft,
  IconBucket,
  IconBuildingWarehouse,
  IconDatabase,
  IconFileTypeSql,
} from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { SourceOrigin } from "@/server/shared/origins";
import { Section } from "../../ui/section";
import { Hint } from "../../ui/text";
import classes from "./sources.module.css";

export const ORIGIN_TYPES = ["table", "kafka", "query", "s3", "warehouse"] as const;

const ICONS = {
  table: IconDatabase,
  kafka: IconArrowsRightLeft,
  query: IconFileTypeSql,
  s3: IconBucket,
  warehouse: IconBuildingWarehouse,
};

export function OriginIcon({ type }: { type: SourceOrigin["type"] }): ReactNode {
  const Icon = ICONS[type];
  return (
    <ThemeIcon variant="light" size={38} radius="md">
      <Icon size={21} stroke={1.6} />
    </ThemeIcon>
  );
}

interface OriginPickerProps {
  hasWarehouse: boolean;
  onPick(type: SourceOrigin["type"]): void;
  onCancel?(): void;
}

export function OriginPicker({ hasWarehouse, onPick, onCancel }: OriginPickerProps): ReactNode {
  const t = useTranslations("sources");
  const cancel = onCancel && (
    <Button variant="default" onClick={onCancel}>
      {t("editor.cancel")}
    </Button>
  );
  return (
    <Section title={t("origins.title")} actions={cancel}>
      <SimpleGrid cols={{ base: 1, sm: 2, md: 3 }}>
        {ORIGIN_TYPES.map((type) => {
          const isMissing = type === "warehouse" && !hasWarehouse;
          return (
            <UnstyledButton
              key={type}
              className={classes.tile}
              disabled={isMissing}
              onClick={() => onPick(type)}
            >
              <OriginIcon type={type} />
              <Box>
                <Text size="sm" fw={600}>
                  {t(`origins.${type}.name`)}
                </Text>
                <Hint size="sm">
                  {t(isMissing ? "origins.warehouse.missing" : `origins.${type}.hint`)}
                </Hint>
              </Box>
            </UnstyledButton>
          );
        })}
      </SimpleGrid>
    </Section>
  );
}
