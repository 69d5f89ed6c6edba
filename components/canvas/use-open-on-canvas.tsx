import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { graphFromRule } from "@/server/shared/graph/from-rule";
import type { RuleContent } from "@/server/shared/rule";
import { ConfirmDialog } from "../ui/confirm-dialog";
import { useNotice } from "../ui/use-notice";
import { type Draft, loadDraft, storeDraft, useDraftKey } from "./draft";
import { layOut } from "./graph/layout";

interface Opener {
  open(rule: RuleContent, name?: string): void;
  /** To be rendered. It asks before an unsaved drawing is replaced. */
  dialog: ReactNode;
}

/** Opens a rule as the draft of a new audience. */
export function useOpenOnCanvas(): Opener {
  const t = useTranslations("canvas.opening");
  const router = useRouter();
  const { showError } = useNotice();
  const draftKey = useDraftKey(undefined);
  const [replacement, setReplacement] = useState<Draft>();

  function show(draft: Draft): void {
    if (storeDraft(draftKey, draft)) router.push("/audiences/new");
    else showError(new Error(t("noStorage")));
  }

  return {
    open(rule, name = "") {
      const draft = {
        name,
        description: "",
        drawing: layOut(graphFromRule(rule)),
        expectedVersion: 0,
      };
      (loadDraft(draftKey) ? setReplacement : show)(draft);
    },
    dialog: replacement && (
      <ConfirmDialog
        title={t("replaceTitle")}
        confirmLabel={t("replace")}
        onConfirm={() => show(replacement)}
        onClose={() => setReplacement(undefined)}
      >
        {t("replaceBody")}
      </ConfirmDialog>
    ),
  };
}
