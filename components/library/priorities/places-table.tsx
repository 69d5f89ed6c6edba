import { Anchor, Group, Text } from "@mantine/core";
import { IconArrowDown, IconArrowUp, IconX } from "@tabler/icons-react";
import { sum } from "es-toolkit";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { GroupSummary, PlaceFigures, PlaceRequest } from "@/server/shared/priorities";
import { Link } from "../../ui/link";
import { Rows } from "../../ui/rows";
import { Hint } from "../../ui/text";
import { Tool } from "../../ui/tool";
import { useFormat } from "../../ui/use-format";
import { IfCan } from "../../ui/visitor";
import { WholeNumberInput } from "../../ui/whole-number-input";

const LARGEST_CAP = 2 ** 31 - 1;

interface PlacesTableProps {
  places: PlaceRequest[];
  saved: GroupSummary | undefined;
  /** Undefined while they are being counted. */
  figures: PlaceFigures[] | undefined;
  nameOf(audience: string): string;
  onChange(places: PlaceRequest[]): void;
}

export function PlacesTable({
  places,
  saved,
  figures,
  nameOf,
  onChange,
}: PlacesTableProps): ReactNode {
  const t = useTranslations("priorities");
  const format = useFormat();
  const rows = places.map((place, position) => ({
    ...place,
    position,
    name: nameOf(place.audience),
    own: saved?.places.find(({ audience }) => audience.id === place.audience)?.place,
    figures: figures?.[position],
  }));
  const move = (from: number, to: number): void =>
    onChange(places.toSpliced(from, 1).toSpliced(to, 0, ...places.slice(from, from + 1)));

  return (
    <Rows
      rows={rows}
      keyOf={({ audience }) => audience}
      empty={t("noPlaces")}
      columns={[
        {
          heading: t("audience"),
          cell: ({ position, name, own }) => (
            <>
              <Text size="sm" fw={500}>
                {position + 1}. {name}
              </Text>
              {own && (
                <Group gap="sm">
                  <Anchor component={Link} href={`/audiences/${own.id}/details`} size="xs">
                    {t("openPlace")}
                  </Anchor>
                  <IfCan scope="packages:write">
                    <Anchor component={Link} href={`/deliveries/new?audience=${own.id}`} size="xs">
                      {t("deliver")}
                    </Anchor>
                  </IfCan>
                </Group>
              )}
            </>
          ),
        },
        {
          heading: t("eligible"),
          kind: "number",
          cell: (row) => format.count(row.figures?.eligible),
        },
        {
          heading: t("lost"),
          kind: "number",
          cell: (row) => (
            <>
              {format.count(row.figures && sum(row.figures.lost))}
              {rows.map(({ audience, position, name }) => {
                const count = row.figures?.lost[position];
                return (
                  !!count && (
                    <Hint key={audience} title={name}>
                      {t("lostTo", { count, position: position + 1 })}
                    </Hint>
                  )
                );
              })}
            </>
          ),
        },
        {
          heading: t("cap"),
          width: 130,
          cell: ({ audience, cap, position, name }) => (
            <WholeNumberInput
              size="xs"
              isAllowed={({ floatValue = 1 }) => floatValue >= 1 && floatValue <= LARGEST_CAP}
              aria-label={t("capOf", { name })}
              placeholder={t("noCap")}
              value={cap}
              onChange={(next) => onChange(places.with(position, { audience, cap: next }))}
            />
          ),
        },
        {
          heading: t("overCap"),
          kind: "number",
          cell: (row) => format.count(row.figures?.overCap),
        },
        {
          heading: t("count"),
          kind: "number",
          cell: ({ figures }) => (
            <>
              <b>{format.count(figures?.count)}</b>
              {!!figures?.heldOut && <Hint>{t("heldOut", { users: figures.heldOut })}</Hint>}
            </>
          ),
        },
        {
          heading: t("actions"),
          kind: "actions",
          cell: ({ position, name }) => (
            <Group gap={0} justify="flex-end" wrap="nowrap">
              <Tool
                label={t("up", { name })}
                icon={IconArrowUp}
                disabled={position === 0}
                onClick={() => move(position, position - 1)}
              />
              <Tool
                label={t("down", { name })}
                icon={IconArrowDown}
                disabled={position === places.length - 1}
                onClick={() => move(position, position + 1)}
              />
              <Tool
                label={t("remove", { name })}
                icon={IconX}
                onClick={() => onChange(places.toSpliced(position, 1))}
              />
            </Group>
          ),
        },
      ]}
    />
  );
}
