import { Button, Group, Stack, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { IconArrowDown, IconArrowUp, IconPlus, IconX } from "@tabler/icons-react";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { TAG_LIMITS, type Tag } from "@/server/shared/tags";
import { useTagChange } from "../../fields/tags/use-tag-change";
import { useValueLabel } from "../../fields/values/use-value-label";
import { valueIdentity } from "../../fields/values/value-identity";
import { FormDialog } from "../../ui/form-dialog";
import { SearchInput } from "../../ui/search-input";
import { QueryState } from "../../ui/states";
import { Hint } from "../../ui/text";
import { Tool } from "../../ui/tool";
import { useTRPC, useTRPCClient } from "../../ui/trpc";

const MOST_OFFERED = 20;

export function OrderDialog({ tag, onClose }: { tag: Tag; onClose(): void }): ReactNode {
  const t = useTranslations("tags.order");
  const labelOf = useValueLabel();
  const client = useTRPCClient();
  const refresh = useTagChange(onClose);
  const [order, setOrder] = useState(tag.order);
  const [typed, setTyped] = useState("");
  const [search] = useDebouncedValue(typed.trim(), 250);
  const query = useQuery(
    useTRPC().tags.values.queryOptions(
      { key: tag.key, search: search || undefined, limit: TAG_LIMITS.orderedValues + MOST_OFFERED },
      { placeholderData: keepPreviousData },
    ),
  );
  const placed = new Set(order.map((value) => valueIdentity(tag, value)));
  const move = (value: string, to: number): void =>
    setOrder(order.filter((own) => own !== value).toSpliced(to, 0, value));

  return (
    <FormDialog
      title={t("title", { name: tag.name })}
      submitLabel={t("save")}
      onSubmit={() => client.tags.update.mutate({ key: tag.key, order }).then(refresh.onSuccess)}
      onClose={onClose}
    >
      <Hint size="sm">{t("hint")}</Hint>
      <Stack component="ol" gap={2} m={0} p={0} mah="40vh" style={{ overflowY: "auto" }}>
        {order.map((value, place) => {
          const named = { value: labelOf(tag, value) };
          return (
            <Group component="li" key={value} gap={4} wrap="nowrap">
              <Hint w={28}>{place + 1}</Hint>
              <Text size="sm" flex={1} truncate>
                {named.value}
              </Text>
              <Tool
                label={t("up", named)}
                icon={IconArrowUp}
                disabled={place === 0}
                onClick={() => move(value, place - 1)}
              />
              <Tool
                label={t("down", named)}
                icon={IconArrowDown}
                disabled={place === order.length - 1}
                onClick={() => move(value, place + 1)}
              />
              <Tool
                label={t("remove", named)}
                icon={IconX}
                onClick={() => setOrder(order.filter((own) => own !== value))}
              />
            </Group>
          );
        })}
      </Stack>
      {tag.valueCount > MOST_OFFERED && (
        <SearchInput label={t("search")} maxLength={200} value={typed} onChange={setTyped} />
      )}
      <QueryState query={query}>
        {({ values }) => (
          <Group gap="xs">
            {values
              .filter(({ value }) => !placed.has(valueIdentity(tag, value)))
              .slice(0, MOST_OFFERED)
              .map(({ value }) => (
                <Button
                  key={value}
                  variant="default"
                  size="compact-sm"
                  leftSection={<IconPlus size={14} />}
                  disabled={order.length >= TAG_LIMITS.orderedValues}
                  onClick={() => setOrder([...order, value])}
                >
                  {labelOf(tag, value)}
                </Button>
              ))}
          </Group>
        )}
      </QueryState>
    </FormDialog>
  );
}
