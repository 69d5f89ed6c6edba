import { Badge, Button, Group, SimpleGrid, Stack } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";
import { useLocale, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { ImportResult } from "@/server/shared/imports";
import { countLeftOut, type MatchFigures } from "@/server/shared/matching";
import { Figure } from "../../ui/figure";
import { Link } from "../../ui/link";
import { Warnings } from "../../ui/states";
import { Hint } from "../../ui/text";
import { useFormat } from "../../ui/use-format";

interface RowsLinkProps {
  jobId: string;
  rows: "rejected" | "unmatched";
}

export function RowsLink({ jobId, rows }: RowsLinkProps): ReactNode {
  const t = useTranslations("imports.result");
  const locale = useLocale();
  return (
    <Group gap="sm">
      <Button
        component="a"
        href={`/api/v1/imports/${jobId}/${rows}${locale === "zh" ? "?locale=zh" : ""}`}
        download
        variant="default"
        leftSection={<IconDownload size={16} />}
      >
        {t(rows === "rejected" ? "download" : "downloadUnmatched")}
      </Button>
      <Hint size="sm">{t("downloadHint")}</Hint>
    </Group>
  );
}

/** Nothing for a load that went by user ID. */
export function MatchOutcome({ result }: { result: Partial<MatchFigures> }): ReactNode {
  const t = useTranslations("imports.result");
  const format = useFormat();
  if (result.matched === undefined) return null;
  return (
    <SimpleGrid cols={{ base: 2, sm: 4 }}>
      {(["matched", "unmatched", "ambiguous"] as const).map((figure) => (
        <Figure key={figure} label={t(figure)} value={format.count(result[figure] ?? 0)} />
      ))}
    </SimpleGrid>
  );
}

export function ImportOutcome({
  jobId,
  result,
}: {
  jobId: string;
  result: ImportResult;
}): ReactNode {
  const t = useTranslations("imports.result");
  const format = useFormat();
  const lists = [
    { label: t("createdTags"), tags: result.tags.filter(({ created }) => created) },
    { label: t("updatedTags"), tags: result.tags.filter(({ created }) => !created) },
  ].filter(({ tags }) => tags.length > 0);
  return (
    <>
      <SimpleGrid cols={{ base: 2, sm: 4 }}>
        {(["rows", "users", "newUsers", "rejected"] as const).map((figure) => (
          <Figure key={figure} label={t(figure)} value={format.count(result[figure])} />
        ))}
      </SimpleGrid>
      <MatchOutcome result={result} />
      <Warnings notices={result.warnings} />
      {result.rejected > 0 && <RowsLink jobId={jobId} rows="rejected" />}
      {countLeftOut(result) > 0 && <RowsLink jobId={jobId} rows="unmatched" />}
      {lists.map(({ label, tags }) => (
        <Stack key={label} gap={6}>
          <Hint fw={500}>{label}</Hint>
          <Group gap={6}>
            {tags.map(({ key }) => (
              <Badge
                key={key}
                component={Link}
                href={`/tags?tag=${encodeURIComponent(key)}`}
                color="gray"
                size="lg"
                fz="xs"
                style={{ cursor: "pointer" }}
              >
                {key}
              </Badge>
            ))}
          </Group>
        </Stack>
      ))}
    </>
  );
}
