import { Anchor, Box, List, Text } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Hint } from "@/components/ui/text";
import { useNotice } from "../../../ui/use-notice";
import classes from "../../sheet/sheet.module.css";
import { useReport } from "../report/report-context";

const SHOWN_AT_FIRST = 5;

/** The tags that are known for clearly more, or fewer, of an audience than of the baseline. */
export function Coverage({ audienceId }: { audienceId: string }): ReactNode {
  const t = useTranslations("tgi");
  const { text } = useNotice();
  const { report } = useReport();
  const [showsAll, setShowsAll] = useState(false);
  const rows = report.coverage.filter((row) => row.audienceId === audienceId);
  if (rows.length === 0) return null;
  return (
    <Box mt="xs">
      <Hint fw={600} mb={2}>
        {t("coverage")}
      </Hint>
      <List fz={13}>
        {rows.slice(0, showsAll ? undefined : SHOWN_AT_FIRST).map(({ tag, sentence }) => (
          <List.Item key={tag}>{text(sentence)}</List.Item>
        ))}
      </List>
      {rows.length > SHOWN_AT_FIRST && (
        <Anchor
          component="button"
          size="xs"
          className={classes.screenOnly}
          onClick={() => setShowsAll(!showsAll)}
        >
          {showsAll ? t("showFewer") : t("showAll", { count: rows.length })}
        </Anchor>
      )}
      {report.base === "members" && (
        <Text size="xs" mt={2}>
          {t("coverageMoves")}
        </Text>
      )}
    </Box>
  );
}
