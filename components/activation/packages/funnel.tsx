import { Box, ColorSwatch, Group, Progress, Stack, Text } from "@mantine/core";
import { IconArrowRight } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import { Fragment, type ReactNode } from "react";
import { type Figures, figuresSchema, type Package } from "@/server/shared/packages";
import { Hint } from "../../ui/text";
import { useFormat } from "../../ui/use-format";

/** Every member falls into one of these three parts, so together they fill the bar. */
const PARTS = [
  { figure: "membersWithId", step: "lines", color: "var(--mantine-color-brand-5)" },
  { figure: "withoutId", step: "withoutId", color: "var(--mantine-color-gray-5)" },
  { figure: "suppressed", step: "suppressed", color: "var(--mantine-color-orange-5)" },
] as const;
const LOSSES: readonly (keyof Figures)[] = ["suppressed", "withoutId", "withheld"];

function useExplanations(item: Package, figures: Figures | undefined): string {
  const t = useTranslations("packages.funnel");
  if (!figures) return "";
  const { members, withoutConsent, membersWithId, withheld, lines } = figures;
  const { shaping, audienceSize, excluded } = item;
  return [
    members === 0 && t("noMembers"),
    shaping &&
      audienceSize !== null &&
      audienceSize !== members &&
      t("audienceSize", { count: audienceSize }),
    shaping && excluded && t("excluded", { count: excluded, days: shaping.excludeDays ?? 0 }),
    shaping?.limit && t("limited", { count: shaping.limit }),
    shaping?.limit && shaping.seed && t("seed", { seed: shaping.seed }),
    withoutConsent > 0 && t("withoutConsent", { count: withoutConsent }),
    withheld > 0 && t("withheldHint"),
    lines + withheld !== membersWithId && t("linesDiffer"),
  ]
    .filter(Boolean)
    .join(" ");
}

/** Shows how many of the audience's members became lines of the file, and why the rest did not. */
export function Funnel({ item }: { item: Package }): ReactNode {
  const t = useTranslations("packages.funnel");
  const format = useFormat();
  const figures = figuresSchema.safeParse(item).data;
  const explanations = useExplanations(item, figures);
  if (!figures) return null;
  const steps = (["members", "suppressed", "withoutId", "withheld", "lines"] as const).filter(
    (step) => step !== "withheld" || figures.withheld > 0,
  );
  const hasRows = item.moreIds.length > 0;
  const nameOf = (step: (typeof steps)[number]): string =>
    t(step === "withoutId" && hasRows ? "withoutIds" : step);
  return (
    <Stack gap={8}>
      <Group gap="lg">
        {steps.map((step, index) => (
          <Fragment key={step}>
            {index > 0 && (
              <IconArrowRight size={16} color="var(--mantine-color-dimmed)" aria-hidden />
            )}
            <Box role="group" aria-label={nameOf(step)}>
              <Group gap={6}>
                {PARTS.map(
                  (part) =>
                    part.step === step && (
                      <ColorSwatch key={step} size={8} withShadow={false} color={part.color} />
                    ),
                )}
                <Hint>{nameOf(step)}</Hint>
              </Group>
              <Text size="xl" fw={600} lh={1.3} c={LOSSES.includes(step) ? "dimmed" : undefined}>
                {LOSSES.includes(step) && figures[step] > 0 && "−"}
                <span data-testid={step}>{format.count(figures[step])}</span>
              </Text>
            </Box>
          </Fragment>
        ))}
        {figures.members > 0 && (
          <Box flex={1} miw={200} maw={320} ml="auto">
            <Hint mb={6}>
              {t(hasRows ? "reachOfRows" : "reach", {
                share: format.share(figures.membersWithId, figures.members),
              })}
            </Hint>
            <Progress.Root aria-hidden>
              {PARTS.map(({ figure, color }) => (
                <Progress.Section
                  key={figure}
                  withAria={false}
                  color={color}
                  value={(100 * figures[figure]) / figures.members}
                />
              ))}
            </Progress.Root>
          </Box>
        )}
      </Group>
      {explanations && <Hint>{explanations}</Hint>}
    </Stack>
  );
}
