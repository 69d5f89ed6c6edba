import { Alert, Button, Group, Text } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { PreviewRequest, PreviewTable } from "@/server/shared/imports";
import type { Match } from "@/server/shared/matching";
import { Hint } from "../../ui/text";
import { useTRPC } from "../../ui/trpc";
import { useIdentifierTypes } from "../../ui/use-identifier-types";
import { chooseOffer, findKeyColumns } from "./match-offer";

interface MatchRateProps {
  reading: PreviewRequest;
  preview: PreviewTable;
  /** The column that names the users. */
  id: string | undefined;
  match: Match | undefined;
  onAccept(column: string, match: Match): void;
}

/** How well the first rows match. While they go by ID, it offers an identifier that would find many more users. */
export function MatchRate({
  reading: { long: _, ...reading },
  preview,
  id,
  match,
  onAccept,
}: MatchRateProps): ReactNode {
  const t = useTranslations("imports.match");
  const types = useIdentifierTypes().data?.types ?? [];
  const loaded = types.flatMap(({ key, loaded }) => (loaded ? key : []));
  const chosen = match && id !== undefined ? [{ type: match.type, column: id }] : [];
  const identifiers = match ? chosen : findKeyColumns(preview, loaded);
  const { data: rates, isLoading } = useQuery(
    useTRPC().imports.matchRates.queryOptions(
      { ...reading, id: match ? undefined : id, identifiers },
      {
        enabled: identifiers.length > 0,
        refetchOnWindowFocus: false,
        // The offer is above the reading options, which must not jump while they are being changed.
        placeholderData: match || identifiers.length === 0 ? undefined : keepPreviousData,
      },
    ),
  );
  if (isLoading) return match && <Hint size="sm">{t("checking")}</Hint>;
  const rate = rates && (match ? rates.columns[0] : chooseOffer(rates));
  if (!rates?.rows || !rate) return null;

  const { rows, known } = rates;
  const figures = t("rate", { ...rate, rows, share: rate.matched / rows });
  if (match)
    return (
      <Alert color="gray" role="status">
        {figures}
      </Alert>
    );
  return (
    <Alert color="yellow" role="status" title={t("offerTitle")}>
      <Group justify="space-between">
        <Text size="sm" flex={1} miw={240}>
          {figures} {id !== undefined && t("fewKnown", { known, column: id })}
        </Text>
        <Button onClick={() => onAccept(rate.column, { type: rate.type, create: false })}>
          {t("accept", { column: rate.column })}
        </Button>
      </Group>
    </Alert>
  );
}
