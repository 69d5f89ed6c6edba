import { Card, Group, MultiSelect, NativeSelect, Stack } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { MOST_DIMENSIONS } from "@/server/shared/dimensions";
import type { LongColumns, Preview, PreviewRequest } from "@/server/shared/imports";
import { Hint } from "../../ui/text";

interface ShapeCardProps {
  preview: Preview;
  chosen: PreviewRequest["long"];
  onChange(long: PreviewRequest["long"]): void;
}

/** Whether the file has a column for each tag, or a row for each user and tag. */
export function ShapeCard({ preview, chosen, onChange }: ShapeCardProps): ReactNode {
  const t = useTranslations("imports.shape");
  const names = [...new Set(preview.columns.map(({ name }) => name).filter(Boolean))];
  const long = chosen ?? preview.long;
  const [tag, value] = names.slice(-2);
  if (names.length < 3 || tag === undefined || value === undefined) return null;

  const found = t(long ? "long" : "wide");
  const shapes = {
    auto: undefined,
    wide: false,
    long: long ? { tag: long.tag, value: long.value, dimensions: long.dimensions } : { tag, value },
  } as const;
  const besides = (taken: LongColumns, some: readonly string[] = []): string[] =>
    some.filter((name) => name !== taken.tag && name !== taken.value);
  function changeLong(change: Partial<LongColumns>): void {
    const next = { ...shapes.long, ...change };
    onChange({ ...next, dimensions: besides(next, next.dimensions) });
  }
  return (
    <Card p="lg">
      <Stack gap="xs">
        <Group gap="sm" align="flex-end">
          <NativeSelect
            w={360}
            maw="100%"
            label={t("title")}
            value={chosen === undefined ? "auto" : chosen ? "long" : "wide"}
            onChange={({ currentTarget }) =>
              onChange(shapes[currentTarget.value as keyof typeof shapes])
            }
            data={[
              {
                value: "auto",
                label: chosen === undefined ? t("found", { what: found }) : t("automatic"),
              },
              { value: "wide", label: t("wide") },
              { value: "long", label: t("long") },
            ]}
          />
          {long &&
            (["tag", "value"] as const).map((role) => (
              <NativeSelect
                key={role}
                w={220}
                label={t(role)}
                value={long[role]}
                data={names}
                onChange={({ currentTarget }) => changeLong({ [role]: currentTarget.value })}
              />
            ))}
          {long && names.length > 3 && (
            <MultiSelect
              miw={220}
              label={t("dimensions")}
              placeholder={long.dimensions?.length ? undefined : t("noDimensions")}
              maxValues={Math.min(MOST_DIMENSIONS, names.length - 3)}
              value={long.dimensions ?? []}
              data={besides(long, names)}
              onChange={(dimensions) => changeLong({ dimensions })}
            />
          )}
        </Group>
        {long && (
          <Hint>
            {t("longHint")} {names.length > 3 && t("dimensionsHint")}
          </Hint>
        )}
      </Stack>
    </Card>
  );
}
