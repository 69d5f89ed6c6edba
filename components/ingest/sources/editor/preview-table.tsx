import { Table } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Hint } from "../../../ui/text";
import classes from "../../imports/imports.module.css";

interface PreviewTableProps {
  columns: { name: string }[];
  rows: (string | null)[][];
}

export function PreviewTable({ columns, rows }: PreviewTableProps): ReactNode {
  const t = useTranslations("sources.editor");
  if (rows.length === 0) return <Hint size="sm">{t("noRows")}</Hint>;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
    <section className={classes.preview} aria-label={t("preview")} tabIndex={0}>
      <Table
        stickyHeader
        fz="xs"
        verticalSpacing={4}
        data={{ head: columns.map(({ name }) => name), body: rows }}
      />
    </section>
  );
}
