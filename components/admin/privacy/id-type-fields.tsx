import { NativeSelect } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { USER_ID_TYPE } from "@/server/shared/identifiers";
import { CountrySelect } from "../../fields/countries";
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
        <CountrySelect
          flex={1}
          value={value.country}
          onChange={(country) => onChange({ ...value, country })}
        />
      )}
    </>
  );
}
