import { Autocomplete } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useLibrary } from "../library";
import { listCategories } from "./categories";

interface CategoryFieldProps {
  value: string | undefined;
  placeholder?: string;
  onChange(value: string): void;
}

export function CategoryField({ value = "", ...props }: CategoryFieldProps): ReactNode {
  const t = useTranslations("tagFields");
  const paths = listCategories(useLibrary().tags).flatMap(({ path }) => path || []);
  return (
    <Autocomplete
      label={t("category")}
      description={t("categoryHint")}
      maxLength={200}
      data={paths}
      value={value}
      {...props}
    />
  );
}
