import { Select } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ErrorState } from "../../ui/states";
import { useAudienceOptions } from "./use-audience-options";

interface AudienceSelectProps {
  value: string | null;
  onChange(audienceId: string | null): void;
}

export function AudienceSelect({ value, onChange }: AudienceSelectProps): ReactNode {
  const t = useTranslations("audienceFields");
  const { options, error, refetch } = useAudienceOptions([value]);
  if (error) return <ErrorState error={error} onRetry={refetch} />;
  return (
    <Select
      label={t("audience")}
      placeholder={t("chooseAudience")}
      nothingFoundMessage={t("noAudience")}
      searchable
      allowDeselect={false}
      data={options}
      value={value}
      onChange={onChange}
    />
  );
}
