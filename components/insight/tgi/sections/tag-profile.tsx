import { Anchor, Box, Stack, Text } from "@mantine/core";
import { useLocale, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { TGI_LIMITS, type TgiReport } from "@/server/shared/reports";
import { LoadingState, QueryState, Warnings } from "../../../ui/states";
import { Figure, Section } from "../../sheet/parts";
import classes from "../../sheet/sheet.module.css";
import { Histogram, IndexBars, ShareBars } from "../charts/value-charts";
import { byValue } from "../report/by-value";
import { useReport } from "../report/report-context";
import { TagSelect } from "../report/selects";
import { exportAddress, useTgi } from "../report/source";
import { useChoices } from "../report/use-choices";
import { FiguresTable } from "./figures-table";

function TagHistogram({ tag }: { tag: string }): ReactNode {
  const t = useTranslations("tgi");
  const { source, labels } = useReport();
  const query = useTgi(source, { tags: [tag], histogram: true });
  return (
    <Figure title={t("histogram")}>
      <QueryState query={query} loading={<LoadingState rows={1} height={240} />}>
        {({ audiences, rows }) => (
          <Histogram
            values={byValue(audiences, rows)}
            label={t("histogramOf", { tag: labels.tag(tag) })}
          />
        )}
      </QueryState>
    </Figure>
  );
}

function TagFigures({ profile }: { profile: TgiReport }): ReactNode {
  const t = useTranslations("tgi");
  const { report, labels } = useReport();
  const values = byValue(profile.audiences, profile.rows);
  const [tag] = profile.tags;
  if (!tag || values.length === 0) return <Text size="sm">{t("noValues")}</Text>;
  const name = labels.tag(tag.key);
  const said = new Set(report.warnings.map(({ message }) => message));
  return (
    <Stack>
      <Warnings notices={profile.warnings.filter(({ message }) => !said.has(message))} />
      {(tag.kind === "number" || tag.kind === "date") && <TagHistogram tag={tag.key} />}
      <div className={classes.pair}>
        <Figure title={t("shareChart")}>
          <ShareBars values={values} label={t("shareChartOf", { tag: name })} />
        </Figure>
        <Figure title={t("tgiChart")}>
          <IndexBars values={values} label={t("tgiChartOf", { tag: name })} />
        </Figure>
      </div>
      <FiguresTable label={t("table")} values={values} />
    </Stack>
  );
}

export function TagProfile(): ReactNode {
  const t = useTranslations("tgi");
  const locale = useLocale();
  const { source, report, labels } = useReport();
  const [choices, choose] = useChoices();
  const key =
    choices.tag ?? report.rows.find(({ defining }) => !defining)?.tag ?? report.tags[0]?.key;
  const top = TGI_LIMITS.profileValues;
  const query = useTgi(source, { tags: [key ?? ""], top, binned: true }, key !== undefined);
  if (key === undefined) return null;

  const tag = query.data?.tags[0];
  const isCut = tag?.kind === "choice" && tag.valueCount > top;
  const notes = [
    isCut && t("mostCommon", { shown: top, total: tag.valueCount }),
    tag?.multiple && t("multiple"),
    query.data?.rows.some(({ defining }) => defining) && t("definingTag"),
    t("paleNote"),
  ];
  return (
    <Section
      id="tag-profile"
      title={t("profileOf", { tag: labels.tag(key) })}
      note={notes.filter(Boolean).join(" ")}
      controls={
        <TagSelect label={t("tag")} value={key} onChange={(next) => choose({ tag: next })} />
      }
    >
      <QueryState query={query} loading={<LoadingState rows={2} height={180} />}>
        {(profile) => <TagFigures profile={profile} />}
      </QueryState>
      {isCut && !source.savedId && tag.valueCount <= TGI_LIMITS.values && (
        <Box mt="xs" className={classes.screenOnly}>
          <Anchor size="xs" href={exportAddress(source, { tags: key, locale })} download>
            {t("everyValue", { total: tag.valueCount })}
          </Anchor>
        </Box>
      )}
    </Section>
  );
}
