import { Box, Flex, Stack, Text, Title } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { type FormulaPreview, writeInput } from "@/server/shared/formulas";
import type { TagKind } from "@/server/shared/tags";
import { useLibrary } from "../../fields/library";
import { CountBars, HistogramChart } from "../../fields/tags/distribution-parts";
import { type Column, Rows } from "../../ui/rows";
import { Warnings } from "../../ui/states";
import { Hint } from "../../ui/text";
import { useFormat } from "../../ui/use-format";

export function Preview({
  preview,
  isStale,
}: {
  preview: FormulaPreview;
  isStale: boolean;
}): ReactNode {
  const t = useTranslations("formulas.preview");
  const tUi = useTranslations("ui");
  const format = useFormat();
  const { findTag } = useLibrary();
  const { kind, inputs, users, sampled, everyone, withValue, histogram, values, warnings } =
    preview;

  const wordOf = (value: string, own: TagKind | undefined): string =>
    own === "boolean" ? tUi(value === "true" ? "yes" : "no") : value;
  const draw = (value: string | null | undefined, own: TagKind | undefined): ReactNode => (
    <Text inherit truncate maw={180} c={value ? undefined : "dimmed"} title={value ?? undefined}>
      {value ? wordOf(value, own) : t("noValue")}
    </Text>
  );
  const columns: Column<FormulaPreview["users"][number]>[] = [
    { heading: t("user"), cell: ({ id }) => draw(id, "choice") },
    ...inputs.map(({ tag, dimensions }, place) => ({
      heading: writeInput(tag, dimensions),
      cell: (user: FormulaPreview["users"][number]) => draw(user.inputs[place], findTag(tag)?.kind),
    })),
    { heading: t("result"), cell: ({ value }) => <b>{draw(value, kind)}</b> },
  ];

  return (
    <Stack
      gap="xs"
      component="section"
      aria-label={t("title")}
      aria-busy={isStale}
      opacity={isStale ? 0.5 : 1}
    >
      <Title order={3}>{t("title")}</Title>
      <Hint size="sm">
        {t(sampled < everyone ? "ofSample" : "ofAll", {
          withValue,
          sampled,
          share: format.share(withValue, sampled),
        })}
      </Hint>
      <Warnings notices={warnings} />
      <Flex gap="xl" wrap="wrap">
        {users.length > 0 && (
          <Box
            flex="1 1 auto"
            maw="100%"
            tabIndex={0}
            role="group"
            aria-label={t("users")}
            style={{ overflowX: "auto" }}
          >
            <Rows rows={users} columns={columns} keyOf={({ id }) => id} />
          </Box>
        )}
        <Box flex="1 1 320px" miw={0}>
          {histogram && withValue > 0 && <HistogramChart histogram={histogram} />}
          <CountBars
            rows={values.map((row) => ({ ...row, label: wordOf(row.value, kind) }))}
            whole={withValue}
          />
        </Box>
      </Flex>
    </Stack>
  );
}
