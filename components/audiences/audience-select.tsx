import { Select } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ErrorState } from "../ui/states";
import { useTRPC } from "../ui/trpc";

interface AudienceSelectProps {
  value: string | null;
  onChange(audienceId: string | null): void;
}

export function AudienceSelect({ value, onChange }: AudienceSelectProps): ReactNode {
  const t = useTranslations("packages");
  const { data, error, refetch } = useQuery(useTRPC().audiences.summaries.queryOptions());
  if (error) return <ErrorState error={error} onRetry={refetch} />;
  return (
    <Select
      label={t("audience")}
      placeholder={t("chooseAudience")}
      nothingFoundMessage={t("noAudience")}
      searchable
      allowDeselect={false}
      data={data
        ?.filter(({ id, archivedAt }) => !archivedAt || id === value)
        .map(({ id, name }) => ({ value: id, label: name }))}
      value={value}
      onChange={onChange}
    />
  );
}
