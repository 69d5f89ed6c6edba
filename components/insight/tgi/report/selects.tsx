import { Select } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useReport } from "./report-context";
import { useChoices } from "./use-choices";

export function FocusSelect(): ReactNode {
  const t = useTranslations("tgi");
  const { report, focus } = useReport();
  const [, choose] = useChoices();
  const candidates = report.audiences.filter(({ count }) => count > 0);
  return (
    candidates.length > 1 && (
      <Select
        size="xs"
        w={220}
        allowDeselect={false}
        aria-label={t("audienceShown")}
        data={candidates.map(({ id, name }) => ({ value: id, label: name }))}
        value={focus.id}
        onChange={(id) => choose({ focus: id ?? undefined })}
      />
    )
  );
}

interface TagSelectProps {
  label: string;
  value: string | undefined;
  except?: string | undefined;
  onChange(key: string | undefined): void;
}

export function TagSelect({ label, value, except, onChange }: TagSelectProps): ReactNode {
  const { report, labels } = useReport();
  const keys = new Set([...report.tags.map(({ key }) => key), ...(value ? [value] : [])]);
  return (
    <Select
      size="xs"
      w={200}
      searchable
      allowDeselect={false}
      aria-label={label}
      placeholder={label}
      data={[...keys]
        .filter((key) => key !== except)
        .map((key) => ({ value: key, label: labels.tag(key) }))}
      value={value ?? null}
      onChange={(key) => onChange(key ?? undefined)}
    />
  );
}
