import {
  Card,
  Group,
  NativeSelect,
  NumberInput,
  Stack,
  Table,
  TextInput,
  Title,
} from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Hint } from "@/components/ui/text";
import type { Preview, Reading, Upload } from "@/server/shared/imports";
import { encodingOptions } from "../../fields/files/encodings";
import { QueryState } from "../../ui/states";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import classes from "./imports.module.css";

const DELIMITER_NAMES = {
  ",": "comma",
  ";": "semicolon",
  "\t": "tab",
  "|": "bar",
  " ": "space",
} as const;

function PreviewTable({ preview }: { preview: Preview }): ReactNode {
  const t = useTranslations("imports.reading");
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
    <section className={classes.preview} aria-label={t("preview")} tabIndex={0}>
      <Table
        stickyHeader
        striped
        fz="xs"
        verticalSpacing={5}
        data={{ head: preview.columns.map(({ name }) => name), body: preview.rows }}
      />
    </section>
  );
}

interface ReadingCardProps {
  upload: Upload;
  reading: Reading;
  onChange(change: Partial<Reading>): void;
  preview: { data: Preview | undefined; error: unknown; refetch(): unknown };
}

/** The preview of a file whose columns are taken as they stand, whatever their headings. */
export function useWidePreview(
  reading: Reading,
): ReadingCardProps["preview"] & { isPlaceholderData: boolean } {
  return useQuery(
    useTRPC().imports.preview.queryOptions(
      { ...reading, long: false },
      { placeholderData: keepPreviousData, refetchOnWindowFocus: false },
    ),
  );
}

/** The reading options stay visible when the preview fails, because changing them is how to fix it. */
export function ReadingCard({ upload, reading, onChange, preview }: ReadingCardProps): ReactNode {
  const t = useTranslations("imports.reading");
  const tFileFields = useTranslations("fileFields");
  const format = useFormat();
  const setColumns = useDebouncedCallback(
    (text: string) => onChange({ columns: text.trim() ? text.split(/[,，]/) : undefined }),
    { delay: 500 },
  );
  const file = useQuery(
    useTRPC().imports.describe.queryOptions(
      { uploadId: upload.id },
      { refetchOnWindowFocus: false },
    ),
  ).data;
  const { type = "text", sheets = [] } = file ?? {};
  const foundFormat = preview.data?.format;
  const choose = type === "xlsx" ? "chooseSheet" : "chooseTable";
  const isDelimited = type === "text" && (foundFormat ?? "delimited") === "delimited";
  const hasKeys = type === "parquet" || foundFormat === "json";

  const delimiters = Object.entries(DELIMITER_NAMES).map(([value, name]) => ({
    value,
    label: t(name),
  }));
  const encodings = encodingOptions(preview.data?.encoding);

  function select(
    field: "encoding" | "delimiter" | "quotes" | "dateOrder" | "decimalMark",
    options: { value: string; label: string }[],
    found?: string,
  ): ReactNode {
    const used = !reading[field] && options.find(({ value }) => value === found)?.label;
    const fallback = field === "encoding" ? t("default") : t("automatic");
    return (
      <NativeSelect
        flex={1}
        miw={170}
        label={t(field)}
        value={reading[field] ?? ""}
        onChange={({ currentTarget }) => onChange({ [field]: currentTarget.value || undefined })}
        data={[
          { value: "", label: used ? t("found", { how: fallback, what: used }) : fallback },
          ...options,
        ]}
      />
    );
  }

  return (
    <Card p="lg">
      <Stack>
        <Group gap="xs" align="baseline" wrap="nowrap">
          <Title order={2} lineClamp={1}>
            {upload.fileName}
          </Title>
          <Hint size="sm" flex="none">
            {format.bytes(upload.bytes)}
          </Hint>
        </Group>
        <Group gap="sm" align="flex-end">
          {sheets.length > 1 && (
            <NativeSelect
              flex={1}
              miw={170}
              label={tFileFields(type === "xlsx" ? "sheet" : "table")}
              value={reading.sheet ?? ""}
              onChange={({ currentTarget }) =>
                onChange({ sheet: currentTarget.value || undefined })
              }
              data={[
                {
                  value: "",
                  label: t(preview.data && !reading.sheet ? "visibleSheet" : choose),
                },
                ...sheets,
              ]}
            />
          )}
          {type !== "xlsx" &&
            select("encoding", encodings, type === "text" ? preview.data?.encoding : undefined)}
          {type === "text" &&
            select(
              "delimiter",
              delimiters,
              foundFormat === "json" || foundFormat === "hive"
                ? undefined
                : preview.data?.delimiter,
            )}
          {isDelimited &&
            select("quotes", [
              { value: "doubled", label: t("doubled") },
              { value: "backslash", label: t("backslash") },
              { value: "none", label: t("noQuotes") },
            ])}
          {select("dateOrder", [
            { value: "dmy", label: t("dmy") },
            { value: "mdy", label: t("mdy") },
          ])}
          {select("decimalMark", [
            { value: ".", label: t("point") },
            { value: ",", label: t("decimalComma") },
          ])}
          {!hasKeys && (
            <NumberInput
              w={110}
              label={t("headerRow")}
              placeholder={t("automatic")}
              min={1}
              max={1000}
              clampBehavior="strict"
              allowDecimal={false}
              allowNegative={false}
              hideControls
              defaultValue={reading.headerRow}
              onChange={(row) => onChange({ headerRow: Number(row) || undefined })}
            />
          )}
          <TextInput
            flex={1.4}
            miw={220}
            label={t(hasKeys ? "onlyColumns" : reading.headerRow ? "otherNames" : "columns")}
            placeholder={t("columnsExample")}
            defaultValue={reading.columns?.join(",")}
            onChange={({ currentTarget }) => setColumns(currentTarget.value)}
          />
        </Group>
        <QueryState query={preview}>{(data) => <PreviewTable preview={data} />}</QueryState>
      </Stack>
    </Card>
  );
}
