import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { EventProperties } from "@/server/shared/events";
import { PersonalField } from "../../fields/tags/personal";
import { useTagChange } from "../../fields/tags/use-tag-change";
import { useTRPC } from "../../ui/trpc";
import { useNotice } from "../../ui/use-notice";
import { useCan } from "../../ui/visitor";

interface PropertyMarkProps {
  event: string;
  property: EventProperties["properties"][number];
}

/** Whether a property is personal. An admin can change it on the spot. */
export function PropertyMark({ event, property }: PropertyMarkProps): ReactNode {
  const t = useTranslations("tagFields.personal");
  const { errorText } = useNotice();
  const mark = useMutation(useTRPC().events.markProperty.mutationOptions(useTagChange()));
  const { name, personal, personalMark } = property;
  if (!useCan()("tags:write")) return personal && t("badge");
  return (
    <PersonalField
      size="xs"
      w={160}
      aria-label={`${t("label")}: ${name}`}
      error={mark.error && errorText(mark.error)}
      value={mark.isPending ? mark.variables.personal : personalMark}
      personal={personalMark === null ? personal : undefined}
      onChange={(next) => mark.mutate({ event, property: name, personal: next })}
    />
  );
}
