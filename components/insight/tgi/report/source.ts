// The same sections show a report on the current data and a saved one.
import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { Base, CrossTab, Definition, Subject, TgiReport, View } from "@/server/shared/reports";
import { useTRPCClient } from "../../../ui/trpc";

export interface Source {
  definition: Definition;
  base: Base;
  savedId?: string;
}

/** A report is costly, so it is not computed again whenever the window regains the focus. */
const COSTLY = { gcTime: 0, refetchOnWindowFocus: false } as const;

function subjectOf({ audiences, baseline, within, minimumCount }: Definition): Subject {
  return { audiences, baseline, within, minimumCount };
}

export function useTgi(
  { definition, base, savedId }: Source,
  view: View = {},
  enabled = true,
): UseQueryResult<TgiReport, unknown> {
  const { reports } = useTRPCClient();
  const subject = subjectOf(definition);
  return useQuery({
    ...COSTLY,
    enabled,
    queryKey: ["tgi", savedId ?? subject, base, view],
    queryFn: ({ signal }) =>
      savedId
        ? reports.savedTgi.query({ id: savedId, base, ...view }, { signal })
        : reports.tgi.query({ ...subject, base, ...view }, { signal }),
  });
}

export function useCrossTab({
  definition,
  base,
  savedId,
}: Source): UseQueryResult<CrossTab, unknown> {
  const { reports } = useTRPCClient();
  const subject = subjectOf(definition);
  const { cross = [] } = definition;
  return useQuery({
    ...COSTLY,
    enabled: cross.length > 0,
    queryKey: ["cross-tab", savedId ?? subject, base, cross],
    queryFn: ({ signal }) =>
      savedId
        ? reports.savedCrossTab.query({ id: savedId, base }, { signal })
        : reports.crossTab.query({ ...subject, base, cross }, { signal }),
  });
}

export function exportAddress(
  { definition, base, savedId }: Source,
  extra: Record<string, string | undefined>,
): string {
  const { within, cross } = definition;
  const traits = within?.map((trait) => JSON.stringify(trait));
  const fields = {
    ...(!savedId && { ...subjectOf(definition), within: traits, cross }),
    base,
    ...extra,
  };
  const query = new URLSearchParams(
    Object.entries(fields).flatMap(([name, value]) =>
      [value ?? []].flat().map((each) => [name, String(each)]),
    ),
  );
  return `/api/v1${savedId ? `/reports/${savedId}` : "/tgi"}/export?${query}`;
}
