import { Group, MultiSelect, NativeSelect } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { MOST_MORE_IDS } from "@/server/shared/packages";
import type { Hashing } from "@/server/shared/presets";
import { useIdTypeName } from "../../ui/use-identifier-types";
import type { FormatDraft, FormatPlan } from "./format-draft";

interface MoreIdsFieldProps {
  plan: FormatPlan;
  onChange(moreIds: FormatDraft["moreIds"]): void;
}

/** The further types of ID on a user's row, and how each is written where the preset leaves a choice. */
export function MoreIdsField({ plan, onChange }: MoreIdsFieldProps): ReactNode {
  const t = useTranslations("packages");
  const nameOf = useIdTypeName();
  if (plan.moreIdTypes.length === 0) return null;
  const chosen = plan.moreIds.map(({ idType, hash }) => ({ idType, hash }));
  const withChoice = plan.moreIds.filter(({ hashes }) => hashes.length > 1);

  function chooseTypes(types: string[]): void {
    onChange(types.map((idType) => chosen.find((id) => id.idType === idType) ?? { idType }));
  }

  function chooseHash(idType: string, hash: Hashing): void {
    onChange(chosen.map((id) => (id.idType === idType ? { idType, hash } : id)));
  }

  return (
    <>
      <MultiSelect
        label={t("format.moreIds")}
        description={t("format.moreIdsHint")}
        inputWrapperOrder={["label", "input", "description"]}
        maxValues={MOST_MORE_IDS}
        data={plan.moreIdTypes.map((key) => ({ value: key, label: nameOf(key) }))}
        value={chosen.map(({ idType }) => idType)}
        onChange={chooseTypes}
      />
      {withChoice.length > 0 && (
        <Group gap="sm">
          {withChoice.map(({ idType, hash, hashes }) => (
            <NativeSelect
              key={idType}
              label={t("format.formOf", { type: nameOf(idType) })}
              value={hash}
              onChange={(event) => chooseHash(idType, event.target.value as Hashing)}
              data={hashes.map((each) => ({
                value: each.hash,
                label: t(`forms.${each.hash}`),
                disabled: !each.allowed,
              }))}
            />
          ))}
        </Group>
      )}
    </>
  );
}
