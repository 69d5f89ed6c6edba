import { NativeSelect } from "@mantine/core";
import { useQueryClient } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { MetricResult } from "@/server/shared/metrics";
import { LibraryContext, useLibraryQueries } from "../../fields/library";
import { NamingFields, useNaming } from "../../fields/tags/naming";
import { FormDialog } from "../../ui/form-dialog";
import { useTRPCClient } from "../../ui/trpc";

interface TagDialogProps {
  metric: string;
  result: MetricResult;
  onClose(): void;
}

/** Makes a tag of one column of a per-user metric, and opens it. */
export function TagDialog({ metric, result, onClose }: TagDialogProps): ReactNode {
  const t = useTranslations("metrics.tag");
  const client = useTRPCClient();
  const queryClient = useQueryClient();
  const router = useRouter();
  const naming = useNaming();
  const columns = result.columns.flatMap(({ name, type }) => (type === "object" ? [] : name));
  const [column = "", setColumn] = useState(columns[0]);

  async function save(): Promise<void> {
    await client.metricTags.create.mutate({ ...naming.values, definition: { metric, column } });
    await queryClient.invalidateQueries();
    router.push(`/tags?${new URLSearchParams({ tag: naming.values.key })}`);
  }

  return (
    <LibraryContext value={useLibraryQueries().library}>
      <FormDialog
        size={820}
        title={t("start")}
        submitLabel={t("save")}
        disabled={naming.values.key === "" || column === ""}
        onSubmit={save}
        onClose={onClose}
      >
        <NamingFields naming={naming} example={t("nameHint")} />
        <NativeSelect
          label={t("column")}
          description={t("columnHint")}
          data={columns}
          value={column}
          onChange={({ currentTarget }) => setColumn(currentTarget.value)}
        />
      </FormDialog>
    </LibraryContext>
  );
}
