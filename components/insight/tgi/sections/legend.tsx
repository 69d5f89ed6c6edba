import { Group, Stack, Text } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { RemovablePill } from "@/components/ui/removable-pill";
import { useChartColors } from "../../../ui/charts/theme";
import { Hint } from "../../../ui/text";
import { useFormat } from "../../../ui/use-format";
import { Swatch } from "../../sheet/parts";
import { useReport } from "../report/report-context";
import { useChoices } from "../report/use-choices";

/** Who is compared, on which data, and the key to the colours of every chart below it. */
export function Legend(): ReactNode {
  const t = useTranslations("tgi");
  const format = useFormat();
  const { neutral } = useChartColors();
  const { source, report, labels, colourOf } = useReport();
  const [{ within }, choose] = useChoices();
  const { audiences, baseline, dataVersion } = report;
  const entries = [
    ...audiences.map((audience) => ({ ...audience, colour: colourOf(audience.id) })),
    {
      id: "baseline",
      name: t("baselineNamed", { name: baseline.name ?? t("everyone") }),
      count: baseline.count,
      colour: neutral,
    },
  ];
  return (
    <Stack gap={6}>
      <Group gap="6px 24px">
        {entries.map(({ id, name, count, colour }) => (
          <Text key={id} size="sm" style={{ overflowWrap: "anywhere" }}>
            <Swatch colour={colour} />
            {name} <b>{format.count(count)}</b>
          </Text>
        ))}
      </Group>
      {report.within.length > 0 && (
        <Group gap={6}>
          <Text size="sm">{t("narrowedTo")}</Text>
          {report.within.map((trait, index) => (
            <RemovablePill
              key={labels.trait(trait)}
              bg="var(--accent-wash)"
              flex="none"
              withRemoveButton={!source.savedId}
              onRemove={() => choose({ within: within.toSpliced(index, 1) })}
              removeLabel={t("widen", { trait: labels.trait(trait) })}
            >
              {labels.trait(trait)}
            </RemovablePill>
          ))}
        </Group>
      )}
      <Hint>
        {t(report.base === "holders" ? "ofHolders" : "ofMembers")}{" "}
        {t("dataVersion", {
          revision: dataVersion.revision,
          counted: format.dateTime(dataVersion.countedAt),
        })}
      </Hint>
    </Stack>
  );
}
