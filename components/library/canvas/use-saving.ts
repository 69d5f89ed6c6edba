import { useWindowEvent } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import { type RefObject, useMemo, useRef, useState } from "react";
import { useRefreshAudiences } from "@/components/fields/audiences/use-refresh";
import type { DeliveryEffect } from "@/server/shared/audiences";
import type { Drawing } from "@/server/shared/graph/drawing";
import type { Notice } from "@/server/shared/notices";
import { useTRPC, useTRPCClient } from "../../ui/trpc";
import { noticeOf, useNotice } from "../../ui/use-notice";
import { useCan } from "../../ui/visitor";
import { type Draft, type FoundDraft, useDraftPrefix } from "../audiences/drafts";
import { useKeptDraft } from "./use-kept-draft";

interface SavingOptions {
  audienceId: string | undefined;
  /** What the server held when the editor opened, and any unsaved work that it started from instead. */
  saved: Draft;
  found: FoundDraft | undefined;
  drawing: Drawing;
  onWrongNode(id: string): void;
}

interface Question {
  effects: DeliveryEffect[];
  confirm(): void;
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
  /** Set while a save waits for a yes, because it changes what deliveries send. */
  question: Question | undefined;
  setName(name: string): void;
  setDescription(description: string): void;
  save(): void;
  saveCopy(): void;
  /** Saves on top of the version that somebody else saved meanwhile. */
  saveOverConflict(): void;
  dismissConflict(): void;
  dismissQuestion(): void;
  forgetDraft(): void;
}

/** Keeps the draft in the browser's storage, and saves it to the server. */
export function useSaving({
  audienceId,
  saved,
  found,
  drawing,
  onWrongNode,
}: SavingOptions): Saving {
  const t = useTranslations("canvas.header");
  const tAudiences = useTranslations("audiences");
  const trpc = useTRPC();
  const client = useTRPCClient();
  const router = useRouter();
  const refresh = useRefreshAudiences();
  const { showError, showSuccess, text } = useNotice();
  const start = found?.draft ?? saved;
  const canSave = useCan()("audiences:write");
  const nameInput = useRef<HTMLInputElement>(null);
  const [name, setName] = useState(start.name);
  const [description, setDescription] = useState(start.description);
  const [expectedVersion, setExpectedVersion] = useState(start.expectedVersion);
  const [lastSaved, setLastSaved] = useState(saved);
  const [nameError, setNameError] = useState<string>();
  const [conflict, setConflict] = useState<Notice>();
  const [question, setQuestion] = useState<Question>();

  const draft = useMemo(
    () => ({ name, description, drawing, expectedVersion }),
    [name, description, drawing, expectedVersion],
  );
  const dirty =
    name !== lastSaved.name ||
    description !== lastSaved.description ||
    drawing !== lastSaved.drawing;

  const prefix = useDraftPrefix(audienceId);
  const { isKept: draftKept, forget } = useKeptDraft(prefix, dirty ? draft : undefined, found?.key);
  useWindowEvent("beforeunload", (event) => {
    if (dirty && !draftKept) {
      event.preventDefault();
    }
  });

  function refuseName(message: string): void {
    setNameError(message);
    nameInput.current?.focus();
  }

  function onError(error: unknown): void {
    const notice = noticeOf(error);
    if (notice?.code === "audience.conflict") {
      setConflict(notice);
    } else if (notice?.code.startsWith("audience.name")) {
      refuseName(text(notice));
    } else {
      if (notice?.node) onWrongNode(notice.node);
      showError(error);
    }
  }

  const { mutate, isPending, isSuccess } = useMutation(
    trpc.canvas.save.mutationOptions({
      onSuccess({ id, name: savedName, version, count }, sent) {
        showSuccess(tAudiences("savedNotice", { name: savedName, count }));
        refresh();
        if (id === audienceId) {
          setLastSaved(sent as Draft);
          setExpectedVersion(version);
        } else {
          forget();
          router.replace(`/audiences/${id}`);
        }
      },
      onError,
    }),
  );
  const foresee = useMutation({
    mutationFn: (sent: Draft & { audience: string }) =>
      client.canvas.effects.query({ audience: sent.audience, drawing: sent.drawing }),
    onSuccess(effects, sent) {
      if (effects.length === 0) return mutate(sent);
      function confirm(): void {
        setQuestion(undefined);
        mutate(sent);
      }
      setQuestion({ effects, confirm });
    },
    onError,
  });
  // After its first save, a new audience is on its way to its own address.
  const pending = isPending || foresee.isPending || (isSuccess && audienceId === undefined);

  function send(changes: Partial<Draft> & { audience?: string }): void {
    setConflict(undefined);
    if (name.trim() === "") {
      refuseName(t("nameNeeded"));
    } else if (!pending && !question) {
      const { audience } = changes;
      if (audience === undefined) mutate({ ...draft, ...changes });
      else foresee.mutate({ ...draft, ...changes, audience });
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
    question,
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
      send({
        name: name === lastSaved.name ? tAudiences("copyName", { name }) : name,
        expectedVersion: 0,
      }),
    saveOverConflict: () =>
      send({ audience: audienceId, expectedVersion: Number(conflict?.params.version) }),
    dismissConflict: () => setConflict(undefined),
    forgetDraft: forget,
    dismissQuestion: () => setQuestion(undefined),
  };
}
