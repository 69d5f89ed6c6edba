import { Button, Group, NativeSelect, NumberInput, Select } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Comparing } from "@/server/shared/graph/drawing";
import type { Tag } from "@/server/shared/tags";
import { useLibrary } from "../../../fields/library";
import { DimensionFields } from "../../../fields/tags/dimension-fields";

interface FieldsProps<Content extends Comparing = Comparing> {
  content: Content;
  onChange(content: Content, mergeKey?: string): void;
}

interface TagSelectProps {
  label: string;
  /** Shown while no tag is chosen, for a field that may stay so. */
  none?: string;
  description?: string | undefined;
  value: string | undefined;
  fits(tag: Tag): boolean;
  onChange(key: string | undefined): void;
}

function TagSelect({ label, none, description, value, fits, onChange }: TagSelectProps): ReactNode {
  const t = useTranslations("canvas.comparing");
  const { tags } = useLibrary();
  return (
    <Select
      size="xs"
      searchable
      clearable={none !== undefined}
      clearButtonProps={{ "aria-label": t("clear") }}
      allowDeselect={none !== undefined}
      label={label}
      description={description}
      inputWrapperOrder={["label", "input", "description"]}
      placeholder={none ?? t("chooseTag")}
      nothingFoundMessage={t("noTag")}
      data={tags
        .filter((tag) => tag.key === value || (tag.state === "active" && fits(tag)))
        .map(({ key, name }) => ({ value: key, label: name }))}
      value={value ?? null}
      onChange={(key) => onChange(key ?? undefined)}
    />
  );
}

function SizeFields<Content extends Exclude<Comparing, { type: "sharing" }>>({
  content,
  onChange,
}: FieldsProps<Content>): ReactNode {
  const t = useTranslations("canvas.comparing");
  // An empty size is left out of the node, so its unit is kept here.
  const [emptyUnit, setEmptyUnit] = useState<"count" | "percent">("count");
  const unit =
    (["count", "percent"] as const).find((each) => content[each] !== undefined) ?? emptyUnit;

  function set(next: typeof unit, typed: number | string | undefined): void {
    const size = Number(typed ?? 0);
    const fits = next === "count" ? Number.isSafeInteger(size) : size <= 100;
    setEmptyUnit(next);
    onChange(
      {
        ...content,
        count: undefined,
        percent: undefined,
        [next]: fits && size > 0 ? size : undefined,
      },
      "size",
    );
  }

  return (
    <Group gap={4} wrap="nowrap" align="flex-end">
      <NumberInput
        key={unit}
        size="xs"
        flex={1}
        label={t("size")}
        hideControls
        allowNegative={false}
        allowDecimal={unit === "percent"}
        max={unit === "percent" ? 100 : undefined}
        clampBehavior="strict"
        value={content[unit]}
        onChange={(size) => set(unit, size)}
      />
      <NativeSelect
        size="xs"
        aria-label={t("unit")}
        data={(["count", "percent"] as const).map((value) => ({ value, label: t(value) }))}
        value={unit}
        onChange={({ target }) => set(target.value as typeof unit, content[unit])}
      />
    </Group>
  );
}

function TopFields({
  content,
  onChange,
}: FieldsProps<Extract<Comparing, { type: "top" }>>): ReactNode {
  const t = useTranslations("canvas.comparing");
  const by = useLibrary().findTag(content.by ?? "");
  const orders = by?.kind === "date" ? "dates" : "numbers";
  return (
    <>
      <TagSelect
        label={t("by")}
        value={content.by}
        fits={({ kind }) => kind === "number" || kind === "date"}
        onChange={(key) => onChange({ ...content, by: key, dimensions: undefined })}
      />
      {by && (
        <DimensionFields
          tag={by}
          value={content.dimensions}
          onChange={(dimensions) => onChange({ ...content, dimensions })}
        />
      )}
      <NativeSelect
        size="xs"
        aria-label={t("order")}
        data={(["desc", "asc"] as const).map((value) => ({
          value,
          label: t(`${orders}.${value}`),
        }))}
        value={content.order ?? "desc"}
        onChange={({ target }) =>
          onChange({ ...content, order: target.value === "asc" ? "asc" : undefined })
        }
      />
      <SizeFields content={content} onChange={onChange} />
      <TagSelect
        label={t("per")}
        none={t("overall")}
        description={content.per && t("perNote")}
        value={content.per}
        fits={({ kind, multiple, dimensions }) =>
          kind === "choice" && !multiple && dimensions.length === 0
        }
        onChange={(per) => onChange({ ...content, per })}
      />
    </>
  );
}

export function ComparingFields({ content, onChange }: FieldsProps): ReactNode {
  const t = useTranslations("canvas.comparing");
  switch (content.type) {
    case "top":
      return <TopFields content={content} onChange={onChange} />;
    case "draw":
      return (
        <>
          <SizeFields content={content} onChange={onChange} />
          <Button
            size="xs"
            variant="default"
            onClick={() => onChange({ ...content, seed: newSeed() })}
          >
            {t("drawAgain")}
          </Button>
        </>
      );
    case "sharing":
      return (
        <TagSelect
          label={t("shared")}
          value={content.tag}
          fits={({ dimensions }) => dimensions.length === 0}
          onChange={(tag) => onChange({ ...content, tag })}
        />
      );
  }
}

function newSeed(): string {
  return Math.random().toString(36).slice(2, 10);
}
