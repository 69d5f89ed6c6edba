import { useMutation } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState } from "react";
import { allColumns, type OriginPreview, type RemoteOrigin } from "@/server/shared/origins";
import { useTRPC } from "../../../ui/trpc";
import { essenceOf, hasGuessedTypes, type PreviewColumn } from "./draft";

interface Preview {
  /** The columns of the last origin that could be read. Undefined until one has been. */
  columns: PreviewColumn[] | undefined;
  rows: OriginPreview["rows"] | undefined;
  key: string[];
  /** Whether the origin has been edited since. */
  isStale: boolean;
  /** Whether a column that the saved source copies is gone, or has another type. */
  lacksSaved: boolean;
  isLoading: boolean;
  error: unknown;
  show(origin: RemoteOrigin): void;
}

type Shown = Omit<OriginPreview, "rows"> & Partial<OriginPreview> & { origin: RemoteOrigin };

/** A saved source can be edited while its origin is down or empty. */
function shownWithoutRows(origin: RemoteOrigin): Shown {
  const columns = allColumns(origin).map((column, at) => ({
    ...column,
    isComputed: at >= origin.columns.length,
    likelyId: false,
    likelyIdentifier: null,
  }));
  return { origin, columns, key: origin.key };
}

export function usePreview(
  origin: RemoteOrigin,
  saved: RemoteOrigin | undefined,
  cron: string | null,
): Preview {
  const [shown, setShown] = useState(() => saved && shownWithoutRows(saved));
  const reading = useMutation(useTRPC().sources.previewOrigin.mutationOptions());

  function show(wanted: RemoteOrigin): void {
    const columns = hasGuessedTypes(wanted) ? wanted.columns : [];
    reading.mutate(
      { origin: { ...essenceOf(wanted), columns }, cron },
      { onSuccess: (data) => setShown({ ...data, origin: wanted }) },
    );
  }
  const showSaved = useEffectEvent(() => saved && show(saved));
  useEffect(() => void showSaved(), []);

  const corrected = hasGuessedTypes(origin) ? origin.columns : [];
  const columns = shown?.columns.map((column) => ({
    ...column,
    ...corrected.find(({ name }) => name === column.name),
  }));
  const isShown = (wanted: { name: string; type: string }): boolean =>
    !!columns?.some(({ name, type }) => name === wanted.name && type === wanted.type);
  return {
    columns,
    rows: shown?.rows,
    key: shown?.key ?? [],
    isStale:
      !shown || JSON.stringify(essenceOf(shown.origin)) !== JSON.stringify(essenceOf(origin)),
    lacksSaved: !!saved && !saved.columns.every(isShown),
    isLoading: reading.isPending,
    error: reading.error,
    show,
  };
}
