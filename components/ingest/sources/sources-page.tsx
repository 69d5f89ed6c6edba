"use client";

import { Button } from "@mantine/core";
import { IconPlus } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { isWarehouseSource, type SourceList } from "@/server/shared/sources";
import { QueryState } from "../../ui/states";
import { TabFrame } from "../../ui/tabs/tab-frame";
import { useTRPC } from "../../ui/trpc";
import { useSearchParameter } from "../../ui/use-search-parameter";
import { ORIGIN_TYPES, OriginPicker } from "./origin-picker";
import { RemoteEditor } from "./remote/remote-editor";
import { SourceCard } from "./source-card";
import { WarehouseEditor } from "./warehouse/warehouse-editor";

const CHOOSING = "new";
const POLL_MS = 2000;

interface SourcesProps extends SourceList {
  /** A source's ID, the type of a new one's origin, or `CHOOSING`. */
  editing: string | null;
  onEdit(editing: string | null): void;
}

function Sources({ sources, hasWarehouse, editing, onEdit }: SourcesProps): ReactNode {
  const close = (): void => onEdit(null);
  const source = sources.find(({ id }) => id === editing);
  const type = source?.origin.type ?? ORIGIN_TYPES.find((each) => each === editing);
  if (type === "warehouse") {
    return (
      <WarehouseEditor
        key={editing}
        source={source && isWarehouseSource(source) ? source : undefined}
        onClose={close}
      />
    );
  }
  if (type) return <RemoteEditor key={editing} type={type} source={source} onClose={close} />;
  if (editing === CHOOSING || sources.length === 0) {
    return (
      <OriginPicker
        hasWarehouse={hasWarehouse}
        onPick={onEdit}
        onCancel={sources.length > 0 ? close : undefined}
      />
    );
  }
  return sources.map((each) => (
    <SourceCard key={each.id} source={each} onEdit={() => onEdit(each.id)} />
  ));
}

export function SourcesPage(): ReactNode {
  const t = useTranslations("sources");
  const [editing, setEditing] = useSearchParameter("edit");
  const list = useQuery(
    useTRPC().sources.list.queryOptions(undefined, { refetchInterval: editing ? false : POLL_MS }),
  );
  const add = !editing && !!list.data?.sources.length && (
    <Button leftSection={<IconPlus size={16} />} onClick={() => setEditing(CHOOSING)}>
      {t("add")}
    </Button>
  );
  return (
    <TabFrame tab="data.sources" description={t("description")} actions={add}>
      {/* A failed poll must not replace an open editor with an error. */}
      <QueryState query={{ ...list, error: list.data && editing ? null : list.error }}>
        {(data) => <Sources {...data} editing={editing} onEdit={setEditing} />}
      </QueryState>
    </TabFrame>
  );
}
