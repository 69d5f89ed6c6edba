import { Button } from "@mantine/core";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { isStream } from "@/server/shared/origins";
import type { Source, SourceDefinition } from "@/server/shared/sources";
import { ActionBar } from "../../../ui/action-bar";
import { useTRPC } from "../../../ui/trpc";
import { noticeOf, useNotice } from "../../../ui/use-notice";

export type Missing =
  "name" | "preview" | "id" | "lost" | "mode" | "time" | "event" | "lookup" | "schedule" | "ready";

interface SaveFooterProps {
  /** Unset for a new source. */
  source: Source | undefined;
  isFollowed?: boolean;
  /** The source to save, or the name of what has yet to be filled in. */
  definition: SourceDefinition | Missing;
  onClose(): void;
}

export function SaveFooter({
  source,
  isFollowed,
  definition,
  onClose,
}: SaveFooterProps): ReactNode {
  const t = useTranslations("sources.editor");
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const { showError } = useNotice();
  // The list keeps polling, so the version to save over is fixed when the editor opens, like its
  // fields.
  const [expectedUpdatedAt] = useState(source?.updatedAt);
  const create = useMutation(trpc.sources.create.mutationOptions());
  const update = useMutation(trpc.sources.update.mutationOptions());
  const load = useMutation(trpc.sources.load.mutationOptions());
  const isStuck = noticeOf(update.error)?.code === "source.notReleased";
  const save = useMutation({
    async mutationFn({ thenLoad, ...given }: SourceDefinition & { thenLoad: boolean }) {
      const { id, origin, state } = await (source
        ? update.mutateAsync({ source: source.id, expectedUpdatedAt, ...given, force: isStuck })
        : create.mutateAsync(given));
      const needsLoad = !isStream(origin) || state === "unloaded" || state === "failed";
      // The source is saved either way, so a load that cannot start is no reason to stay here.
      if (thenLoad && needsLoad) await load.mutateAsync({ source: id }).catch(showError);
      await queryClient.invalidateQueries(trpc.sources.list.queryFilter());
    },
    onSuccess: onClose,
  });

  const isMissing = typeof definition === "string";
  const saveButton = (thenLoad: boolean): ReactNode => (
    <Button
      variant={thenLoad ? undefined : "default"}
      disabled={isMissing || save.isPending}
      loading={save.isPending && save.variables.thenLoad === thenLoad}
      onClick={() => !isMissing && save.mutate({ ...definition, thenLoad })}
    >
      {t(thenLoad ? (isFollowed ? "saveAndStart" : "saveAndLoad") : "save")}
    </Button>
  );
  return (
    <ActionBar
      error={save.error}
      hint={isMissing ? t(`needs.${definition}`) : isStuck && t("force")}
    >
      <Button variant="default" onClick={onClose}>
        {t("cancel")}
      </Button>
      {saveButton(false)}
      {saveButton(true)}
    </ActionBar>
  );
}
