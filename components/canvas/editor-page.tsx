"use client";

import { Box, Button } from "@mantine/core";
import { useMounted } from "@mantine/hooks";
import { IconMapOff } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { ReactFlowProvider } from "@xyflow/react";
import Link from "next/link";
import { useTranslations } from "next-intl";
import { type ReactNode, useMemo, useState } from "react";
import { graphFromRule } from "@/server/shared/graph/from-rule";
import { DocumentTitle } from "../ui/page";
import { EmptyState, ErrorState, LoadingState } from "../ui/states";
import { statusOf, useTRPC } from "../ui/trpc";
import { type Draft, storeDraft } from "./draft";
import { Editor } from "./editor";
import { EMPTY_DRAWING } from "./graph/edits";
import { layOut } from "./graph/layout";

const BLANK: Draft = { name: "", description: "", drawing: EMPTY_DRAWING, expectedVersion: 0 };

function MissingAudience(): ReactNode {
  const t = useTranslations("canvas.missing");
  return (
    <EmptyState icon={<IconMapOff />} title={t("title")} description={t("description")}>
      <DocumentTitle title={t("title")} />
      <Button component={Link} href="/audiences">
        {t("back")}
      </Button>
    </EmptyState>
  );
}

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
    storeDraft(data?.id, undefined);
    setOpening(opening + 1);
  }

  if (statusOf(error) === 404) {
    return <MissingAudience />;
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
      <Editor audienceId={data?.id} saved={saved} onDiscard={discardDraft} />
    </ReactFlowProvider>
  );
}
