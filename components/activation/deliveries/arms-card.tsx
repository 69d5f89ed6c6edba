import { Anchor, Badge, Button, Group } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Delivery } from "@/server/shared/deliveries";
import { Link } from "../../ui/link";
import { Rows } from "../../ui/rows";
import { Section } from "../../ui/section";
import { useFormat } from "../../ui/use-format";
import { ArmSwatch, SharesBar } from "./shares-bar";

export function ArmsCard({ id, arms }: Pick<Delivery, "id" | "arms">): ReactNode {
  const t = useTranslations("deliveries.arms");
  const format = useFormat();
  return (
    <Section
      title={t("title")}
      description={t("asAudiences")}
      actions={
        arms.length > 1 && (
          <Button component={Link} href={`/reports/lift?delivery=${id}`} variant="default">
            {t("lift")}
          </Button>
        )
      }
    >
      <SharesBar arms={arms} />
      <Rows
        rows={arms}
        keyOf={({ audienceId }) => audienceId}
        columns={[
          {
            heading: t("arm"),
            cell: (arm) => (
              <Group gap={8}>
                <ArmSwatch holdout={arm.holdout} position={arms.indexOf(arm)} />
                <Anchor
                  component={Link}
                  href={`/audiences/${arm.audienceId}/details`}
                  size="sm"
                  fw={500}
                >
                  {arm.name}
                </Anchor>
                {arm.holdout && <Badge color="gray">{t("neverSent")}</Badge>}
              </Group>
            ),
          },
          { heading: t("share"), kind: "number", cell: ({ percent }) => `${percent}%` },
          { heading: t("members"), kind: "number", cell: ({ members }) => format.count(members) },
          {
            heading: t("assigned"),
            kind: "number",
            cell: ({ assigned }) => format.count(assigned),
          },
        ]}
      />
    </Section>
  );
}
