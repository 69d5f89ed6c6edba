import { Anchor, Box, Flex, UnstyledButton } from "@mantine/core";
import { sumBy } from "es-toolkit";
import { useLocale, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { RFM_SCORES, RFM_TIERS, type RfmGrid } from "@/server/shared/rfm";
import type { Tag } from "@/server/shared/tags";
import { useValueLabel } from "../../fields/values/use-value-label";
import { useOpenOnCanvas } from "../../library/canvas/use-open-on-canvas";
import { useChartColors } from "../../ui/charts/theme";
import { Rows } from "../../ui/rows";
import { useFormat } from "../../ui/use-format";
import { Swatch } from "../sheet/parts";
import classes from "./rfm.module.css";

/** A hue and its strength for each of the usual tiers. Those that share a hue are alike, and differ in strength. */
const SHADES = [
  [2, 55],
  [2, 28],
  [4, 45],
  [0, 35],
  [0, 16],
  [1, 45],
  [1, 20],
  [5, 45],
  [5, 22],
  [3, 22],
] as const;

function useShade(): (tier: string | null) => string {
  const { series, neutral, surface } = useChartColors();
  return (tier) => {
    const [hue, strength = 30] = SHADES[RFM_TIERS.findIndex(({ value }) => value === tier)] ?? [];
    return `color-mix(in srgb, ${hue === undefined ? neutral : series[hue]} ${strength}%, ${surface})`;
  };
}

/** A tier's label, or else its usual name in the reader's language. */
function useTierName(tag: Tag): (value: string) => string {
  const label = useValueLabel();
  const isChinese = useLocale() === "zh";
  return (value) => {
    const own = label(tag, value);
    return (isChinese && RFM_TIERS.find((tier) => tier.value === own)?.chinese) || own;
  };
}

export function Grid({ tag, grid: { cells, tiers } }: { tag: Tag; grid: RfmGrid }): ReactNode {
  const t = useTranslations("rfmReport");
  const format = useFormat();
  const nameOf = useTierName(tag);
  const shade = useShade();
  const open = useOpenOnCanvas();
  const users = sumBy(cells, ({ count }) => count);

  function drawCell({
    recency,
    frequency,
    tier,
    count,
    rule,
  }: RfmGrid["cells"][number]): ReactNode {
    const name = tier === null ? t("mixed") : nameOf(tier);
    const scores = t("scores", { recency, frequency });
    return (
      <td key={recency}>
        <UnstyledButton
          className={classes.cell}
          bg={shade(tier)}
          title={scores}
          onClick={() => open(rule, `${name} (${scores})`)}
        >
          <b>{format.count(count)}</b> {name}
        </UnstyledButton>
      </td>
    );
  }

  return (
    <Flex gap="xl" wrap="wrap" align="flex-start">
      <Box flex="3 1 520px">
        <table className={classes.grid} aria-label={t("grid")}>
          <thead>
            <tr>
              <td style={{ width: 76 }} />
              <th scope="colgroup" colSpan={RFM_SCORES.length}>
                {t("recency")}
              </th>
            </tr>
            <tr>
              <th scope="col">{t("frequency")}</th>
              {RFM_SCORES.map((score) => (
                <th key={score} scope="col">
                  {t("recencyScore", { score })}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {RFM_SCORES.toReversed().map((score) => (
              <tr key={score}>
                <th scope="row">{t("frequencyScore", { score })}</th>
                {cells.filter(({ frequency }) => frequency === score).map(drawCell)}
              </tr>
            ))}
          </tbody>
        </table>
      </Box>
      <Box flex="2 1 300px">
        <Rows
          rows={tiers}
          keyOf={({ value }) => value}
          columns={[
            {
              heading: t("tier"),
              cell: ({ value, rule }) => (
                <>
                  <Swatch colour={shade(value)} />
                  <Anchor inherit component="button" onClick={() => open(rule, nameOf(value))}>
                    {nameOf(value)}
                  </Anchor>
                </>
              ),
            },
            { heading: t("users"), kind: "number", cell: ({ count }) => format.count(count) },
            {
              heading: t("share"),
              kind: "number",
              cell: ({ count }) => format.share(count, users),
            },
          ]}
        />
      </Box>
    </Flex>
  );
}
