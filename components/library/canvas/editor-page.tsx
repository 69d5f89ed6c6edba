"use client";

import { Box } from "@mantine/core";
import { useMounted } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { ReactFlowProvider } from "@xyflow/react";
import { redirect } from "next/navigation";
import { type ReactNode, useMemo, useState } from "react";
import { graphFromRule } from "@/server/shared/graph/from-rule";
import { ErrorState, LoadingState } from "../../ui/states";
import { statusOf, useTRPC } from "../../ui/trpc";
import type { Draft } from "../audiences/drafts";
import { MissingAudience } from "../audiences/missing-audience";
import { Editor } from "./editor";
import { EMPTY_DRAWING } from "./graph/edits";
import { layOut } from "./graph/layout";

const BLANK: Draft = { name: "", description: "", drawing: EMPTY_DRAWING, expectedVersion: 0 };

/** Opens a saved audience, or a blank canvas. Nothing here waits for a count. */
export function EditorPage({ audience }: { audience?: string }): ReactNode {
  const trpc = useTRPC();
  // Drafts live in the browser, so the editor is never rendered on the server.
  const mounted = useMounted();
  const [opening, setOpening] = useState(0);
  const { data, error, refetch } = useQuery(
    trpc.canvas.open.queryOptions(
      { audience: audience ?? "" },
      { enabled: audience !== undefined, gcTime: 0, staleTime: "static" },
    ),
  );

  const saved = useMemo((): Draft | undefined => {
    if (!data) {
      return audience === undefined ? BLANK : undefined;
    }
    const drawing = data.drawing ?? layOut(graphFromRule(data.rule));
    return {
      name: data.name,
      description: data.description,
      drawing,
      expectedVersion: data.version,
    };
  }, [data, audience]);

  async function discardDraft(): Promise<void> {
    if (audience !== undefined) {
      await refetch();
    }
    setOpening(opening + 1);
  }

  if (statusOf(error) === 404) {
    return <MissingAudience />;
  }
  if (data?.kind === "list" || data?.groupId) {
    // A list has no rule to draw and a place's is its group's to change, so their details open instead.
    redirect(`/audiences/${data.id}/details`);
  }
  if (error || !saved || !mounted) {
    return (
      <Box p="xl">
        {error ? (
          <ErrorState error={error} onRetry={refetch} />
        ) : (
          <LoadingState rows={3} height={120} />
        )}
      </Box>
    );
  }
  return (
    <ReactFlowProvider key={`${data?.id}:${opening}`}>
      <Editor audience={data} saved={saved} isAfresh={opening > 0} onDiscard={discardDraft} />
    </ReactFlowProvider>
  );
}
