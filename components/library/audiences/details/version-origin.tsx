import { Text } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Origin } from "@/server/shared/audiences";
import { TextLink } from "../../../ui/text";
import { useFormat } from "../../../ui/use-format";
import { useIdentifierTypes } from "../../../ui/use-identifier-types";
import { MatchFigures } from "../lists/match-report";

interface VersionOriginProps {
  origin: Origin;
  audienceId: string;
  version: number;
}

/** Where a version's stored members came from. */
export function VersionOrigin({ origin, audienceId, version }: VersionOriginProps): ReactNode {
  const t = useTranslations("audiences.versions");
  const format = useFormat();
  const types = useIdentifierTypes().data?.types;
  switch (origin.type) {
    case "arm":
      return <Text size="sm">{t("origin.arm")}</Text>;
    case "snapshot":
      return (
        <Text size="sm">
          {t(`origin.${origin.part}`, { when: format.dateTime(origin.takenAt) })}
        </Text>
      );
    case "lookalike":
      return (
        <Text size="sm">
          {t("origin.lookalike", { auc: format.decimal(origin.auc, 3) })}{" "}
          <TextLink href={`/reports/lookalikes/${origin.modelId}`}>{t("origin.model")}</TextLink>
        </Text>
      );
    case "path":
      return <Text size="sm">{t("origin.path", origin)}</Text>;
    case "list":
      return (
        <>
          <Text size="sm">
            {t(`origin.${origin.mode}`, {
              file: origin.fileName,
              type: types?.find(({ key }) => key === origin.idType)?.name ?? t("userId"),
            })}
          </Text>
          <MatchFigures report={origin} audienceId={audienceId} version={version} />
        </>
      );
  }
}
