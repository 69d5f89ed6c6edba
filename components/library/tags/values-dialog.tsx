import {
  Autocomplete,
  Button,
  Checkbox,
  Group,
  Pill,
  Stack,
  Table,
  TextInput,
} from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Tag, ValueList } from "@/server/shared/tags";
import { ChangeError } from "../../fields/tags/change-error";
import { useTagChange } from "../../fields/tags/use-tag-change";
import { Dialog } from "../../ui/dialog";
import { SearchInput } from "../../ui/search-input";
import { QueryState } from "../../ui/states";
import { Hint } from "../../ui/text";
import { type Inputs, useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";

const PAGE_SIZE = 50;

interface ValueRowProps {
  row: ValueList["values"][number];
  /** Unset if the tag's values cannot be merged. */
  ticked: boolean | undefined;
  onTick(): void;
  onEdit(edit: Omit<Inputs["tags"]["editValues"], "key">): void;
}

function ValueRow({ row, ticked, onTick, onEdit }: ValueRowProps): ReactNode {
  const t = useTranslations("tags.editValues");
  const format = useFormat();
  const { value, count, label = "", merged = [] } = row;
  return (
    <Table.Tr>
      <Table.Td>
        <Group gap={8}>
          {ticked === undefined ? (
            value
          ) : (
            <Checkbox label={value} checked={ticked} onChange={onTick} />
          )}
          {merged.map((other) => (
            <Pill
              key={other}
              bg="var(--hover)"
              withRemoveButton
              removeButtonProps={{
                "aria-label": t("unmerge", { value: other }),
                "aria-hidden": false,
                tabIndex: 0,
              }}
              onRemove={() => onEdit({ unmerge: [other] })}
            >
              {other}
            </Pill>
          ))}
        </Group>
      </Table.Td>
      <Table.Td ta="right">{format.count(count)}</Table.Td>
      <Table.Td>
        <TextInput
          key={label}
          size="xs"
          maxLength={200}
          aria-label={t("labelOf", { value })}
          defaultValue={label}
          onKeyDown={({ key, nativeEvent, currentTarget }) =>
            key === "Enter" && !nativeEvent.isComposing && currentTarget.blur()
          }
          onBlur={({ currentTarget }) => {
            const typed = currentTarget.value.trim();
            if (typed !== label) onEdit({ labels: [{ value, label: typed || null }] });
          }}
        />
      </Table.Td>
    </Table.Tr>
  );
}

export function ValuesDialog({ tag, onClose }: { tag: Tag; onClose(): void }): ReactNode {
  const t = useTranslations("tags");
  const trpc = useTRPC();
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
              <Table layout="fixed" verticalSpacing={4} style={{ overflowWrap: "anywhere" }}>
                <Table.Thead>
                  <Table.Tr>
                    <Table.Th>{t("editValues.value")}</Table.Th>
                    <Table.Th w={110} ta="right">
                      {t("distribution.users")}
                    </Table.Th>
                    <Table.Th w={220}>{t("editValues.label")}</Table.Th>
                  </Table.Tr>
                </Table.Thead>
                <Table.Tbody>
                  {values.map((row) => (
                    <ValueRow
                      key={row.value}
                      row={row}
                      ticked={isMergeable ? ticked.includes(row.value) : undefined}
                      onTick={() => toggle(row.value)}
                      onEdit={(change) => edit.mutate({ ...change, key: tag.key })}
                    />
                  ))}
                </Table.Tbody>
              </Table>
              {values.length === 0 && <Hint size="sm">{t("distribution.none")}</Hint>}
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
