import { Stack, Text, Title } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { isOver, type Portrait } from "@/server/shared/reports";
import { Hint } from "../../../ui/text";
import { useFormat } from "../../../ui/use-format";
import { useNotice } from "../../../ui/use-notice";
import { Section, Swatch } from "../../sheet/parts";
import classes from "../../sheet/sheet.module.css";
import { useShade } from "../report/heat";
import { useReport } from "../report/report-context";
import { PickButton } from "../report/value-buttons";
import { Coverage } from "./coverage";

function Traits({ title, traits }: { title: string; traits: Portrait["traits"] }): ReactNode {
  const t = useTranslations("tgi");
  const format = useFormat();
  const shade = useShade();
  const { text } = useNotice();
  const { labels } = useReport();
  return (
    <div>
      <Hint fw={600} mb={2}>
        {title}
      </Hint>
      {traits.map(({ sentence, row }) => (
        <PickButton key={`${row.tag}:${row.value}`} values={[row]} className={classes.trait}>
          <span className={classes.index} style={{ background: shade(row.tgi) }} title="TGI">
            {row.tgi === null ? "–" : format.decimal(row.tgi, 0)}
          </span>
          <span>
            {text({ ...sentence, params: { ...sentence.params, value: labels.value(row) } })}
          </span>
        </PickButton>
      ))}
      {traits.length === 0 && <Hint size="sm">{t("noTraits")}</Hint>}
    </div>
  );
}

export function Portraits(): ReactNode {
  const t = useTranslations("tgi");
  const { report, labels, colourOf } = useReport();
  return (
    <Section title={t("portrait")} note={t("portraitNote")}>
      <Stack gap="lg">
        {report.portraits.map(({ audienceId, traits, tested, findings }) => {
          const audience = report.audiences.find(({ id }) => id === audienceId);
          if (!audience?.count) return null;
          const defining = audience.definingTags.map(labels.tag).join(" · ");
          const differsInCoverage = report.coverage.some((row) => row.audienceId === audienceId);
          const withoutFindings = differsInCoverage ? "onlyCoverage" : "nothingDistinctive";
          return (
            <div key={audienceId} className={classes.together}>
              <Title order={3} mb={6}>
                <Swatch colour={colourOf(audienceId)} />
                {audience.name}
              </Title>
              {traits.length > 0 ? (
                <div className={classes.pair}>
                  <Traits
                    title={t("moreCommon")}
                    traits={traits.filter(({ row }) => isOver(row))}
                  />
                  <Traits
                    title={t("lessCommon")}
                    traits={traits.filter(({ row }) => !isOver(row))}
                  />
                </div>
              ) : (
                <Text size="sm">{t(findings > 0 ? "onlySlight" : withoutFindings)}</Text>
              )}
              <Coverage audienceId={audienceId} />
              <Hint mt={6}>
                {t("tally", { tested, findings, minimum: audience.minimumCount })}{" "}
                {defining && t("defining", { tags: defining })}
              </Hint>
            </div>
          );
        })}
      </Stack>
    </Section>
  );
}
