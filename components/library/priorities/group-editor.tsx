import { Button, Card, Select, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { skipToken, useMutation, useQuery } from "@tanstack/react-query";
import { isEqual } from "es-toolkit";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { type GroupSummary, MOST_PLACES, type PlaceRequest } from "@/server/shared/priorities";
import { useAudienceOptions } from "../../fields/audiences/use-audience-options";
import { ActionBar } from "../../ui/action-bar";
import { DeleteButton } from "../../ui/delete-button";
import { FormDialog } from "../../ui/form-dialog";
import { Link } from "../../ui/link";
import { Page } from "../../ui/page";
import { ErrorState } from "../../ui/states";
import { useTRPC, useTRPCClient } from "../../ui/trpc";
import { useRefresh } from "../../ui/use-refresh";
import { useCan } from "../../ui/visitor";
import { DeliveryEffects } from "../audiences/delivery-effects";
import { PlacesTable } from "./places-table";

interface GroupEditorProps {
  saved: GroupSummary | undefined;
  /** Goes to that group, or to the list. */
  onLeave(id: string | null): void;
}

/** `crypto.randomUUID` exists only on pages that came over HTTPS. */
function newId(): string {
  return "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, () =>
    Math.floor(Math.random() * 16).toString(16),
  );
}

export function GroupEditor({ saved, onLeave }: GroupEditorProps): ReactNode {
  const t = useTranslations("priorities");
  const tEffects = useTranslations("audiences.effects");
  const mayWrite = useCan()("audiences:write");
  const [trpc, client] = [useTRPC(), useTRPCClient()];
  const refresh = useRefresh("priorities", "audiences");
  const stored = saved?.places.map(({ audience, cap }) => ({ audience: audience.id, cap })) ?? [];
  const [id] = useState(() => saved?.id ?? newId());
  const [name, setName] = useState(saved?.name ?? "");
  const [places, setPlaces] = useState<PlaceRequest[]>(stored);
  const [settled] = useDebouncedValue(places, 200);
  const { options } = useAudienceOptions(places.map(({ audience }) => audience));
  const preview = useQuery(
    trpc.priorities.preview.queryOptions(
      settled === places && places.length > 0 ? { id, places } : skipToken,
      {
        gcTime: 0,
        trpc: { abortOnUnmount: true },
      },
    ),
  );
  const save = useMutation({
    mutationFn: () =>
      saved
        ? client.priorities.update.mutate({
            group: id,
            name,
            places,
            expectedUpdatedAt: saved.updatedAt,
          })
        : client.priorities.create.mutate({ id, name, places }),
    async onSuccess() {
      await refresh();
      onLeave(id);
    },
  });

  const foresee = useMutation({
    mutationFn: async () => (saved ? client.priorities.effects.query({ group: id, places }) : []),
    onSuccess: (effects) => effects.length === 0 && save.mutate(),
  });

  function confirm(): void {
    foresee.reset();
    save.mutate();
  }

  async function remove(): Promise<void> {
    await client.priorities.delete.mutate({ group: id });
    onLeave(null);
    await refresh();
  }

  const taken = [
    ...places.map(({ audience }) => audience),
    ...(saved?.places.map(({ place }) => place.id) ?? []),
  ];
  const isChanged = name !== saved?.name || !isEqual(places, stored);
  const lacking = name.trim() === "" ? "needsName" : places.length === 0 ? "needsPlace" : undefined;
  return (
    <Page
      title={saved?.name ?? t("new")}
      description={t("description")}
      actions={
        <>
          <Button component={Link} href="/audiences/priorities" variant="default">
            {t("all")}
          </Button>
          {saved && mayWrite && (
            <DeleteButton
              label={t("delete")}
              title={t("deleteTitle", { name: saved.name })}
              warning={t("deleteWarning")}
              remove={remove}
            />
          )}
        </>
      }
    >
      <Card p="lg" style={{ gap: 16 }}>
        {mayWrite && (
          <TextInput
            label={t("name")}
            maw={360}
            maxLength={80}
            value={name}
            onChange={({ target }) => setName(target.value)}
          />
        )}
        <PlacesTable
          places={places}
          saved={saved}
          figures={preview.data}
          nameOf={(audience) => options.find(({ value }) => value === audience)?.label ?? "…"}
          onChange={setPlaces}
        />
        {preview.error && <ErrorState error={preview.error} onRetry={preview.refetch} />}
        {places.length < MOST_PLACES && (
          <Select
            key={places.length}
            maw={360}
            searchable
            aria-label={t("add")}
            placeholder={t("add")}
            data={options.filter(({ value }) => !taken.includes(value))}
            value={null}
            onChange={(audience) => audience && setPlaces([...places, { audience, cap: null }])}
          />
        )}
      </Card>
      {mayWrite && (
        <ActionBar
          error={foresee.error ?? save.error}
          hint={t(lacking ?? (isChanged ? "unsaved" : "together"))}
        >
          <Button
            disabled={!!lacking || !isChanged}
            loading={foresee.isPending || save.isPending}
            onClick={() => foresee.mutate()}
          >
            {t("save")}
          </Button>
        </ActionBar>
      )}
      {!!foresee.data?.length && (
        <FormDialog
          size={560}
          title={tEffects("title")}
          submitLabel={t("save")}
          onSubmit={confirm}
          onClose={foresee.reset}
        >
          <DeliveryEffects effects={foresee.data} />
        </FormDialog>
      )}
    </Page>
  );
}
