import { Badge, Button, Group, SimpleGrid, Stack } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { ImportResult } from "@/server/shared/imports";
import { Figure } from "../../ui/figure";
import { Link } from "../../ui/link";
import { Warnings } from "../../ui/states";
import { Hint } from "../../ui/text";
import { useFormat } from "../../ui/use-format";

export function RejectedRowsLink({ jobId }: { jobId: string }): ReactNode {
  const t = useTranslations("imports.result");
  return (
    <Group gap="sm">
      <Button
        component="a"
        href={`/api/v1/imports/${jobId}/rejected`}
        download
        variant="default"
        leftSection={<IconDownload size={16} />}
      >
        {t("download")}
      </Button>
      <Hint size="sm">{t("downloadHint")}</Hint>
    </Group>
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
      <Warnings notices={result.warnings} />
      {result.rejected > 0 && <RejectedRowsLink jobId={jobId} />}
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
