import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Factor } from "@/server/shared/lookalikes";
import { useLibraryQueries } from "../../fields/library";
import { useChartColors } from "../../ui/charts/theme";
import { Rows } from "../../ui/rows";
import { Section } from "../sheet/parts";
import { useStatistics } from "../sheet/use-statistics";
import { useLabels } from "../tgi/report/use-labels";

/** A bar drawn from the middle on a log scale, so that odds of twice and of half are equally long. */
function OddsBar({ ratio, longest }: { ratio: number; longest: number }): ReactNode {
  const { over, under, dimmed } = useChartColors();
  const length = (100 * Math.log(ratio)) / longest;
  return (
    <svg width={200} height={14} aria-hidden style={{ display: "inline-block" }}>
      <rect
        x={100 + Math.min(0, length)}
        width={Math.abs(length)}
        height={14}
        rx={2}
        fill={length > 0 ? over : under}
      />
      <line x1={100} x2={100} y2={14} stroke={dimmed} />
    </svg>
  );
}

export function Factors({ factors }: { factors: Factor[] }): ReactNode {
  const t = useTranslations("lookalikes");
  const { number } = useStatistics();
  const labels = useLabels(useLibraryQueries().library.tags);
  const longest = Math.max(...factors.map(({ oddsRatio }) => Math.abs(Math.log(oddsRatio))), 0.1);
  return (
    <Section title={t("factors")} note={t("factorsNote")}>
      <Rows
        rows={factors}
        keyOf={(_, index) => index}
        empty={t("noFactors")}
        columns={[
          { heading: t("tag"), cell: ({ tagName }) => tagName },
          { heading: t("value"), cell: (row) => labels.value(row) },
          { heading: t("inSeed"), kind: "number", cell: (row) => labels.share(row.seedShare) },
          { heading: t("inOthers"), kind: "number", cell: (row) => labels.share(row.otherShare) },
          { heading: t("odds"), kind: "number", cell: ({ oddsRatio }) => `${number(oddsRatio)}×` },
          {
            heading: t("effect"),
            kind: "actions",
            cell: ({ oddsRatio }) => <OddsBar ratio={oddsRatio} longest={longest} />,
          },
        ]}
      />
    </Section>
  );
}
