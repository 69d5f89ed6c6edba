"use client";

import { Card, Group, MultiSelect, Stack } from "@mantine/core";
import { IconCirclesRelation } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useSearchParams } from "next/navigation";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { MOST_OVERLAPPED, type Overlap } from "@/server/shared/overlap";
import { useAudienceOptions } from "../../fields/audiences/use-audience-options";
import { useChartColors } from "../../ui/charts/theme";
import { Figure } from "../../ui/figure";
import { Rows } from "../../ui/rows";
import { EmptyState, ErrorState, LoadingState, QueryState, Warnings } from "../../ui/states";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { useCan } from "../../ui/visitor";
import { Section, Swatch } from "../sheet/parts";
import { Sheet } from "../sheet/sheet";
import shared from "../sheet/sheet.module.css";
import { Matrix } from "./matrix";
import { exactRegion, letterOf, type Region } from "./regions";
import { SaveDialog } from "./save-dialog";
import { UpSet } from "./upset";
import { hasVenn, Venn } from "./venn";

function Sizes({ overlap }: { overlap: Overlap }): ReactNode {
  const t = useTranslations("overlap");
  const format = useFormat();
  const { series } = useChartColors();
  const { audiences, union, everyone } = overlap;
  const inAll = exactRegion(overlap, [...audiences.keys()]).count;
  return (
    <Stack>
      <Group gap={48}>
        <Figure
          label={t("union")}
          value={format.count(union)}
          aside={t("ofEveryone", { share: format.share(union, everyone) })}
        />
        <Figure label={t("inAll")} value={format.count(inAll)} />
      </Group>
      <Rows
        rows={audiences.map((audience, position) => ({ ...audience, position }))}
        keyOf={({ id }) => id}
        columns={[
          {
            heading: t("audience"),
            cell: ({ name, position }) => (
              <>
                {hasVenn(audiences.length) && <Swatch colour={series[position] ?? ""} />}
                <b>{letterOf(position)}</b> {name}
              </>
            ),
          },
          { heading: t("users"), kind: "number", cell: ({ count }) => format.count(count) },
          {
            heading: t("alone"),
            kind: "number",
            cell: ({ position }) => format.count(exactRegion(overlap, [position]).count),
          },
        ]}
      />
    </Stack>
  );
}

function Charts({ overlap }: { overlap: Overlap }): ReactNode {
  const t = useTranslations("overlap");
  const [picked, setPicked] = useState<Region>();
  const onPick = useCan()("audiences:write") ? setPicked : undefined;
  const isDrawn = hasVenn(overlap.audiences.length);
  const hint = onPick ? ` ${t("clickToSave")}` : "";
  return (
    <>
      <Warnings notices={overlap.warnings} />
      <Section title={t(isDrawn ? "venn" : "audiences")} note={isDrawn && t("vennNote") + hint}>
        <div className={isDrawn ? shared.pair : undefined}>
          <Venn overlap={overlap} onPick={onPick} />
          <Sizes overlap={overlap} />
        </div>
      </Section>
      <Section title={t("upset")} note={t("upsetNote", { count: overlap.regions.length })}>
        <UpSet overlap={overlap} onPick={onPick} />
      </Section>
      <Section title={t("matrix")} note={t("matrixNote") + hint}>
        <Matrix overlap={overlap} onPick={onPick} />
      </Section>
      {picked && (
        <SaveDialog overlap={overlap} region={picked} onClose={() => setPicked(undefined)} />
      )}
    </>
  );
}

function choose(audiences: string[]): void {
  const search = new URLSearchParams(audiences.map((id) => ["audience", id]));
  window.history.replaceState(null, "", `?${search}`);
}

export function OverlapPage(): ReactNode {
  const t = useTranslations("overlap");
  const audiences = [...new Set(useSearchParams().getAll("audience"))];
  const { options, isLoaded, error, refetch } = useAudienceOptions(audiences);
  const isEnough = audiences.length >= 2;
  const query = useQuery(
    useTRPC().overlap.measure.queryOptions(
      { audiences },
      { enabled: isEnough, trpc: { abortOnUnmount: true } },
    ),
  );
  return (
    <Sheet tab="reports.overlap" title={t("title")} description={t("description")}>
      {error ? <ErrorState error={error} onRetry={refetch} /> : null}
      <Card className={shared.screenOnly}>
        <MultiSelect
          label={t("audiences")}
          placeholder={t("choose", { count: MOST_OVERLAPPED })}
          searchable
          hidePickedOptions
          maxValues={MOST_OVERLAPPED}
          nothingFoundMessage={t("noMatch")}
          data={options}
          value={isLoaded ? audiences : []}
          onChange={choose}
        />
      </Card>
      {isEnough ? (
        <QueryState query={query} loading={<LoadingState rows={2} height={280} />}>
          {(overlap) => <Charts key={audiences.join()} overlap={overlap} />}
        </QueryState>
      ) : (
        <EmptyState
          icon={<IconCirclesRelation />}
          title={t("empty")}
          description={t("emptyNote")}
        />
      )}
    </Sheet>
  );
}
