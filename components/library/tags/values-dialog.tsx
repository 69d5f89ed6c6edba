import { Autocomplete, Button, Checkbox, Group, Stack, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { RemovablePill } from "@/components/ui/removable-pill";
import { Rows } from "@/components/ui/rows";
import type { Tag, ValueList } from "@/server/shared/tags";
import { ChangeError } from "../../fields/tags/change-error";
import { useTagChange } from "../../fields/tags/use-tag-change";
import { Dialog } from "../../ui/dialog";
import { SearchInput } from "../../ui/search-input";
import { QueryState } from "../../ui/states";
import { Hint } from "../../ui/text";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";

const PAGE_SIZE = 50;

type Value = ValueList["values"][number];

export function ValuesDialog({ tag, onClose }: { tag: Tag; onClose(): void }): ReactNode {
  const t = useTranslations("tags");
  const trpc = useTRPC();
  const format = useFormat();
  const [typed, setTyped] = useState("");
  const [search] = useDebouncedValue(typed.trim(), 250);
  const [limit, setLimit] = useState(PAGE_SIZE);
  const [ticked, setTicked] = useState<string[]>([]);
  const [typedTarget, setTarget] = useState<string>();
  const query = useQuery(
    trpc.tags.values.queryOptions(
      { key: tag.key, search: search || undefined, limit },
      { placeholderData: keepPreviousData },
    ),
  );
  const refresh = useTagChange();
  const edit = useMutation(
    trpc.tags.editValues.mutationOptions({
      onSuccess(_, { merge }) {
        if (merge) {
          setTicked([]);
          setTarget(undefined);
        }
        return refresh.onSuccess();
      },
    }),
  );
  const isMergeable = tag.kind === "choice" && !tag.derived;
  const into = typedTarget ?? ticked[0] ?? "";
  const toggle = (value: string): void =>
    setTicked(
      ticked.includes(value) ? ticked.filter((each) => each !== value) : [...ticked, value],
    );

  const spellings = ({ value, merged = [] }: Value): ReactNode => (
    <Group gap={8}>
      {isMergeable ? (
        <Checkbox label={value} checked={ticked.includes(value)} onChange={() => toggle(value)} />
      ) : (
        value
      )}
      {merged.map((other) => (
        <RemovablePill
          key={other}
          removeLabel={t("editValues.unmerge", { value: other })}
          onRemove={() => edit.mutate({ key: tag.key, unmerge: [other] })}
        >
          {other}
        </RemovablePill>
      ))}
    </Group>
  );
  const labelField = ({ value, label = "" }: Value): ReactNode => (
    <TextInput
      key={label}
      size="xs"
      maxLength={200}
      aria-label={t("editValues.labelOf", { value })}
      defaultValue={label}
      onKeyDown={({ key, nativeEvent, currentTarget }) =>
        key === "Enter" && !nativeEvent.isComposing && currentTarget.blur()
      }
      onBlur={({ currentTarget }) => {
        const text = currentTarget.value.trim();
        if (text !== label) edit.mutate({ key: tag.key, labels: [{ value, label: text || null }] });
      }}
    />
  );

  return (
    <Dialog size={720} title={t("editValues.title", { name: tag.name })} onClose={onClose}>
      <Stack gap="sm">
        <Hint size="sm">{t(isMergeable ? "editValues.mergeHint" : "editValues.labelHint")}</Hint>
        <Group align="flex-end" gap="xs">
          <SearchInput
            label={t("distribution.search")}
            flex={1}
            maxLength={200}
            value={typed}
            onChange={setTyped}
          />
          {isMergeable && (
            <>
              <Autocomplete
                label={t("editValues.into")}
                disabled={ticked.length === 0}
                data={ticked}
                filter={({ options }) => options}
                value={into}
                onChange={setTarget}
              />
              <Button
                disabled={!into.trim() || ticked.every((value) => value === into)}
                loading={edit.isPending && !!edit.variables.merge}
                onClick={() => edit.mutate({ key: tag.key, merge: [{ into, values: ticked }] })}
              >
                {t("editValues.merge", { count: ticked.length })}
              </Button>
            </>
          )}
        </Group>
        <ChangeError
          error={edit.error}
          onConfirm={() => edit.mutate({ ...edit.variables, key: tag.key, confirm: true })}
        />
        <QueryState query={query}>
          {({ values, more }) => (
            <Stack gap="xs" mah="55vh" style={{ overflowY: "auto" }}>
              <Rows
                fixed
                rows={values}
                keyOf={({ value }) => value}
                empty={t("distribution.none")}
                columns={[
                  { heading: t("editValues.value"), cell: spellings },
                  {
                    heading: t("distribution.users"),
                    kind: "number",
                    width: 110,
                    cell: ({ count }) => format.count(count),
                  },
                  { heading: t("editValues.label"), width: 220, cell: labelField },
                ]}
              />
              {more && (
                <Button variant="default" flex="none" onClick={() => setLimit(limit + PAGE_SIZE)}>
                  {t("distribution.more")}
                </Button>
              )}
            </Stack>
          )}
        </QueryState>
      </Stack>
    </Dialog>
  );
}
