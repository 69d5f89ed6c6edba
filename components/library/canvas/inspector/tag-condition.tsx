import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useLibrary } from "../../../fields/library";
import { TagPicker, type TagPickerProps } from "../../../fields/tags/tag-picker";
import { Hint } from "../../../ui/text";
import { useFormat } from "../../../ui/use-format";
import { useStatus } from "../state/editor-state";

export function TagCondition({ condition, onChange }: Omit<TagPickerProps, "tag">): ReactNode {
  const t = useTranslations("canvas.inspector");
  const format = useFormat();
  const everyone = useStatus().answer?.everyone;
  const tag = useLibrary().findTag(condition.tag);
  if (!tag) {
    return null;
  }

  return (
    <>
      {tag.description && <Hint mt={-8}>{tag.description}</Hint>}
      <TagPicker tag={tag} condition={condition} onChange={onChange} />
      {everyone !== undefined && (
        <Hint>{t("coverage", { users: tag.users, share: format.share(tag.users, everyone) })}</Hint>
      )}
    </>
  );
}
