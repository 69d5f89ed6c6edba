import { Card, Group, NativeSelect, SegmentedControl, Table, VisuallyHidden } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Pager, usePaging } from "@/components/ui/paging";
import { Hint } from "@/components/ui/text";
import { type AudienceQuery, type AudienceSummary, matchesQuery } from "@/server/shared/audiences";
import { foldName } from "@/server/shared/text";
import { SearchInput } from "../../ui/search-input";
import { ErrorState } from "../../ui/states";
import { useTRPC } from "../../ui/trpc";
import { AudienceRow } from "./audience-row";

const PAGE_SIZE = 25;

function toOptions(
  any: string,
  entries: (readonly [string, string])[],
): { value: string; label: string }[] {
  const options = [...new Map(entries)].map(([value, label]) => ({ value, label }));
  return [{ value: "", label: any }, ...options.sort((a, b) => a.label.localeCompare(b.label))];
}

interface FiltersProps {
  audiences: AudienceSummary[];
  query: AudienceQuery;
  onChange(change: AudienceQuery): void;
}

function Filters({ audiences, query, onChange }: FiltersProps): ReactNode {
  const t = useTranslations("audiences");
  const options = {
    owner: toOptions(
      t("any.owner"),
      audiences.flatMap(({ owner }) => (owner ? [[owner.id, owner.name] as const] : [])),
    ),
    label: toOptions(
      t("any.label"),
      audiences.flatMap(({ labels }) => labels.map((label) => [foldName(label), label] as const)),
    ),
    kind: toOptions(
      t("any.kind"),
      (["rule", "list"] as const).map((kind) => [kind, t(`kinds.${kind}`)]),
    ),
  };
  return (
    <Group gap="xs">
      <SearchInput
        label={t("search")}
        w={320}
        value={query.search ?? ""}
        onChange={(search) => onChange({ search })}
      />
      {(["owner", "label", "kind"] as const).map((field) => (
        <NativeSelect
          key={field}
          w={170}
          aria-label={t(`filters.${field}`)}
          data={options[field]}
          value={query[field] ?? ""}
          onChange={(event) => onChange({ [field]: event.target.value })}
        />
      ))}
      <SegmentedControl
        ml="auto"
        aria-label={t("filters.state")}
        data={(["current", "archived"] as const).map((value) => ({ value, label: t(value) }))}
        value={query.archived ? "archived" : "current"}
        onChange={(state) => onChange({ archived: state === "archived" })}
      />
    </Group>
  );
}

export function AudienceList({ audiences }: { audiences: AudienceSummary[] }): ReactNode {
  const t = useTranslations("audiences");
  const trpc = useTRPC();
  const [query, setQuery] = useState<AudienceQuery>({});
  const paging = usePaging(PAGE_SIZE);
  const matching = audiences.filter((audience) => matchesQuery(audience, query));
  const shown = matching.slice(paging.range.offset, paging.range.offset + PAGE_SIZE);

  // The rows are shown at once, and the counts of this page follow once typing has paused.
  const [ids] = useDebouncedValue(shown.map(({ id }) => id).join(), 200);
  const counts = useQuery(
    trpc.audiences.counts.queryOptions(
      { ids: ids.split(",") },
      { gcTime: 0, placeholderData: (earlier) => earlier, trpc: { abortOnUnmount: true } },
    ),
  );
  const everyone = useQuery(trpc.workspace.get.queryOptions()).data?.everyone;

  return (
    <>
      <Filters
        audiences={audiences}
        query={query}
        onChange={(change) => {
          setQuery({ ...query, ...change });
          paging.setPage(1);
        }}
      />
      {counts.error && <ErrorState error={counts.error} onRetry={counts.refetch} />}
      <Card p={0}>
        <Table highlightOnHover verticalSpacing="sm" horizontalSpacing="md" layout="fixed">
          <Table.Thead>
            <Table.Tr>
              <Table.Th>{t("name")}</Table.Th>
              <Table.Th w={160} ta="right">
                {t("members")}
              </Table.Th>
              <Table.Th w="13%" pl={32}>
                {t("owner")}
              </Table.Th>
              <Table.Th w="13%">{t("usedBy")}</Table.Th>
              <Table.Th w="15%">{t("saved")}</Table.Th>
              <Table.Th w={156}>
                <VisuallyHidden>{t("actions")}</VisuallyHidden>
              </Table.Th>
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {shown.map((audience) => (
              <AudienceRow
                key={audience.id}
                audience={audience}
                current={counts.data?.[audience.id]}
                everyone={everyone}
              />
            ))}
          </Table.Tbody>
        </Table>
        {shown.length === 0 && (
          <Hint size="sm" ta="center" p="xl">
            {t("noMatch")}
          </Hint>
        )}
      </Card>
      <Group justify="space-between">
        <Hint size="sm" role="status">
          {t("total", { count: matching.length })}
        </Hint>
        <Pager paging={paging} total={matching.length} />
      </Group>
    </>
  );
}
