import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import { graphFromRule } from "@/server/shared/graph/from-rule";
import type { RuleContent } from "@/server/shared/rule";
import { useNotice } from "../../ui/use-notice";
import { newDraftKey, storeDraft, useDraftPrefix } from "../audiences/drafts";
import { layOut } from "./graph/layout";

/** Returns a function that opens a rule as the draft of a new audience. Earlier drafts are kept. */
export function useOpenOnCanvas(): (rule: RuleContent, name?: string) => void {
  const t = useTranslations("canvas.opening");
  const router = useRouter();
  const { showError } = useNotice();
  const prefix = useDraftPrefix(undefined);
  return (rule, name = "") => {
    const drawing = layOut(graphFromRule(rule));
    const draft = { name, description: "", drawing, expectedVersion: 0 };
    if (storeDraft(prefix, newDraftKey(prefix), draft, false)) router.push("/audiences/new");
    else showError(new Error(t("noStorage")));
  };
}
