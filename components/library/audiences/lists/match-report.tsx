import { Button, Progress, SimpleGrid, Stack } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { MatchReport } from "@/server/shared/lists";
import { Figure } from "../../../ui/figure";
import { noticeInProblem } from "../../../ui/problem";
import { saveFile } from "../../../ui/save-file";
import { useFormat } from "../../../ui/use-format";
import { useNotice } from "../../../ui/use-notice";
import { useCan } from "../../../ui/visitor";

interface MatchFiguresProps {
  report: MatchReport;
  audienceId: string;
  version: number;
}

export function MatchFigures({ report, audienceId, version }: MatchFiguresProps): ReactNode {
  const t = useTranslations("audiences.lists");
  const format = useFormat();
  const can = useCan();
  // Fetched rather than linked, so that a refusal is explained instead of saved as the file.
  const download = useMutation({
    async mutationFn() {
      const response = await fetch(`/api/v1/audiences/${audienceId}/versions/${version}/unmatched`);
      if (!response.ok) throw noticeInProblem(await response.json());
      saveFile("unmatched.csv", await response.blob());
    },
    onError: useNotice().showError,
  });
  const { rows, matched, unmatched, users } = report;
  return (
    <Stack gap="sm">
      <SimpleGrid cols={4}>
        <Figure label={t("rows")} value={format.count(rows)} />
        <Figure
          label={t("matched", { share: format.share(matched, rows) })}
          value={format.count(matched)}
        />
        <Figure label={t("unmatched")} value={format.count(unmatched)} />
        <Figure label={t("users")} value={format.count(users)} />
      </SimpleGrid>
      <Progress value={(100 * matched) / rows} color="teal" aria-label={t("rate")} />
      {unmatched > 0 && can("audiences:write") && (
        <Button
          mr="auto"
          size="xs"
          variant="default"
          leftSection={<IconDownload size={15} />}
          loading={download.isPending}
          onClick={() => download.mutate()}
        >
          {t("download")}
        </Button>
      )}
    </Stack>
  );
}
