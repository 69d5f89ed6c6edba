import { Autocomplete, Button, Checkbox, NativeSelect, SimpleGrid } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Reading, Upload } from "@/server/shared/imports";
import { lookupNameSchema } from "@/server/shared/sources";
import { ActionBar } from "../../ui/action-bar";
import { Section } from "../../ui/section";
import { useTRPC } from "../../ui/trpc";
import { type ColumnChoices, readingsOf } from "../events/import/choices";
import { PropertiesField } from "../events/import/properties-field";
import { ReadingCard, useWidePreview } from "../imports/reading-card";
import type { ChooseStepProps } from "../imports/wizard";

export interface Draft extends ColumnChoices {
  upload: Upload;
  reading: Reading;
  name: string;
  /** Unset until the person has chosen. */
  key?: string;
  force?: boolean;
}

/** `Product list (2).csv` suggests `product_list_2`. */
export function suggestName({ fileName }: Upload): string {
  const words =
    fileName
      .split(".")[0]
      ?.toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  return lookupNameSchema.safeParse(words.join("_")).data ?? "";
}

export function ChooseStep(props: ChooseStepProps<Draft>): ReactNode {
  const { draft, onChange, onStarted, onDiscard } = props;
  const t = useTranslations("lookups");
  const tImports = useTranslations("imports");
  const trpc = useTRPC();
  const { upload, reading, name, force } = draft;
  const preview = useWidePreview(reading);
  const files = useQuery(trpc.lookups.files.queryOptions()).data?.lookups ?? [];
  const start = useMutation(
    trpc.lookups.import.mutationOptions({ onSuccess: ({ jobId }) => onStarted(jobId) }),
  );
  const columns = [...new Set(preview.data?.columns.flatMap((column) => column.name || []))];
  const replaced = files.find((file) => file.name === name);
  const key = [draft.key, replaced?.key, columns[0]].find((own) => own && columns.includes(own));
  const others = columns.filter((column) => column !== key);
  const plan = { ...draft, others, skip: others.filter((own) => draft.skip?.includes(own)) };
  const isNamed = lookupNameSchema.safeParse(name).success;

  return (
    <>
      <ReadingCard
        upload={upload}
        reading={reading}
        preview={preview}
        onChange={(change) => onChange({ reading: { ...reading, ...change } })}
      />
      {key !== undefined && (
        <Section title={t("table")}>
          <SimpleGrid cols={{ base: 1, sm: 2 }}>
            <Autocomplete
              label={t("name")}
              description={t("nameHint")}
              error={name !== "" && !isNamed && t("badName")}
              maxLength={63}
              data={files.map((file) => file.name)}
              value={name}
              onChange={(typed) => onChange({ name: typed })}
            />
            <NativeSelect
              label={t("key")}
              description={t("keyHint")}
              data={columns}
              value={key}
              onChange={({ target }) => onChange({ key: target.value })}
            />
          </SimpleGrid>
          {others.length > 0 && (
            <PropertiesField
              label={t("columns")}
              description={t("columnsHint")}
              plan={plan}
              onChange={onChange}
            />
          )}
          {replaced && (
            <Checkbox
              mt="xs"
              label={t("force")}
              checked={force ?? false}
              onChange={({ target }) => onChange({ force: target.checked })}
            />
          )}
        </Section>
      )}
      <ActionBar
        error={start.error}
        hint={replaced ? t("replaces", replaced) : !isNamed && t("unfinished")}
      >
        <Button variant="default" onClick={onDiscard}>
          {tImports("otherFile")}
        </Button>
        <Button
          disabled={key === undefined || !isNamed || preview.isPlaceholderData}
          loading={start.isPending || start.isSuccess}
          onClick={() =>
            key &&
            start.mutate({ ...reading, name, key, force, skip: plan.skip, ...readingsOf(plan) })
          }
        >
          {tImports("start")}
        </Button>
      </ActionBar>
    </>
  );
}
