import { useWindowEvent } from "@mantine/hooks";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import { type RefObject, useEffect, useMemo, useRef, useState } from "react";
import type { Drawing } from "@/server/shared/graph/drawing";
import type { Notice } from "@/server/shared/notices";
import { useTRPC } from "../ui/trpc";
import { noticeOf, useNotice } from "../ui/use-notice";
import { useCan } from "../ui/visitor";
import { type Draft, storeDraft, useDraftKey } from "./draft";

interface SavingOptions {
  audienceId: string | undefined;
  /** What the server held when the editor opened, and what the editor started from. */
  saved: Draft;
  start: Draft;
  drawing: Drawing;
  onWrongNode(id: string): void;
}

export interface Saving {
  draft: Draft;
  dirty: boolean;
  /** False when the browser could not store the draft. */
  draftKept: boolean;
  pending: boolean;
  nameInput: RefObject<HTMLInputElement | null>;
  nameError: string | undefined;
  conflict: Notice | undefined;
  setName(name: string): void;
  setDescription(description: string): void;
  save(): void;
  saveCopy(): void;
  /** Saves on top of the version that somebody else saved meanwhile. */
  saveOverConflict(): void;
  dismissConflict(): void;
}

/** The draft in the browser's storage, and its way to the server. */
export function useSaving({
  audienceId,
  saved,
  start,
  drawing,
  onWrongNode,
}: SavingOptions): Saving {
  const t = useTranslations("canvas.header");
  const trpc = useTRPC();
  const router = useRouter();
  const queryClient = useQueryClient();
  const { showError, showSuccess, text } = useNotice();
  const draftKey = useDraftKey(audienceId);
  const canSave = useCan()("audiences:write");
  const nameInput = useRef<HTMLInputElement>(null);
  const [name, setName] = useState(start.name);
  const [description, setDescription] = useState(start.description);
  const [expectedVersion, setExpectedVersion] = useState(start.expectedVersion);
  const [lastSaved, setLastSaved] = useState(saved);
  const [nameError, setNameError] = useState<string>();
  const [conflict, setConflict] = useState<Notice>();
  const [draftKept, setDraftKept] = useState(true);

  const draft = useMemo(
    () => ({ name, description, drawing, expectedVersion }),
    [name, description, drawing, expectedVersion],
  );
  const dirty =
    name !== lastSaved.name ||
    description !== lastSaved.description ||
    drawing !== lastSaved.drawing;

  useEffect(
    () => setDraftKept(storeDraft(draftKey, dirty ? draft : undefined)),
    [draftKey, dirty, draft],
  );
  useWindowEvent("beforeunload", (event) => {
    if (dirty && !draftKept) {
      event.preventDefault();
    }
  });

  function refuseName(message: string): void {
    setNameError(message);
    nameInput.current?.focus();
  }

  const { mutate, isPending, isSuccess } = useMutation(
    trpc.canvas.save.mutationOptions({
      onSuccess({ id, name: savedName, version, count }, sent) {
        showSuccess(t("savedNotice", { name: savedName, count }));
        queryClient.invalidateQueries(trpc.audiences.pathFilter());
        if (id === audienceId) {
          setLastSaved(sent as Draft);
          setExpectedVersion(version);
        } else {
          storeDraft(draftKey, undefined);
          router.replace(`/audiences/${id}`);
        }
      },
      onError(error) {
        const notice = noticeOf(error);
        if (notice?.code === "audience.conflict") {
          return setConflict(notice);
        }
        if (notice?.code.startsWith("audience.name")) {
          return refuseName(text(notice));
        }
        if (notice?.node) {
          onWrongNode(notice.node);
        }
        showError(error);
      },
    }),
  );
  // After its first save, a new audience is on its way to its own address.
  const pending = isPending || (isSuccess && audienceId === undefined);

  function send(changes: Partial<Draft> & { audience?: string }): void {
    setConflict(undefined);
    if (name.trim() === "") {
      refuseName(t("nameNeeded"));
    } else if (!pending) {
      mutate({ ...draft, ...changes });
    }
  }

  return {
    draft,
    dirty,
    draftKept,
    pending,
    nameInput,
    nameError,
    conflict,
    setDescription,
    setName(next) {
      setName(next);
      setNameError(undefined);
    },
    save() {
      if (canSave && (dirty || audienceId === undefined)) {
        send({ audience: audienceId });
      }
    },
    saveCopy: () =>
      send({ name: name === lastSaved.name ? t("copyName", { name }) : name, expectedVersion: 0 }),
    saveOverConflict: () =>
      send({ audience: audienceId, expectedVersion: Number(conflict?.params.version) }),
    dismissConflict: () => setConflict(undefined),
  };
}
