import { NativeSelect } from "@mantine/core";
import { useLocale, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { USER_ID_TYPE } from "@/server/shared/identifiers";
import { countryOptions } from "../../fields/countries";
import { useIdentifierTypes, useIdTypeName } from "../../ui/use-identifier-types";

export interface IdTypeChoice {
  idType: string;
  country?: string | undefined;
}

interface IdTypeFieldsProps {
  value: IdTypeChoice;
  description?: string;
  onChange(value: IdTypeChoice): void;
}

/** The type of some IDs and, for phone numbers, their country. */
export function IdTypeFields({ value, description, onChange }: IdTypeFieldsProps): ReactNode {
  const t = useTranslations("privacy.suppression");
  const lists = useTranslations("fields");
  const locale = useLocale();
  const types = useIdentifierTypes().data?.types ?? [];
  const nameOf = useIdTypeName();
  return (
    <>
      <NativeSelect
        label={t("idType")}
        description={description}
        inputWrapperOrder={["label", "input", "description"]}
        flex={1}
        // Types with no imports are offered too: an entry also holds for users who arrive later.
        data={[USER_ID_TYPE, ...types.map(({ key }) => key)].map((key) => ({
          value: key,
          label: nameOf(key),
        }))}
        value={value.idType}
        onChange={(event) => onChange({ idType: event.target.value })}
      />
      {value.idType === "phone" && (
        <NativeSelect
          label={lists("country")}
          flex={1}
          data={[{ value: "", label: lists("defaultCountry") }, ...countryOptions(locale)]}
          value={value.country ?? ""}
          onChange={(event) => onChange({ ...value, country: event.target.value || undefined })}
        />
      )}
    </>
  );
}
