import { Code, Stack, Table, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { AuditSummary } from "@/server/shared/audit";
import { DetailsDrawer } from "../../ui/dialog";
import { QueryState } from "../../ui/states";
import { Hint } from "../../ui/text";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";

/** An action that has no words yet is shown as it was recorded. */
export function useActionName(): (action: string) => string {
  const t = useTranslations("audit.actions");
  return (action) => {
    const key = action as Parameters<typeof t>[0];
    return t.has(key) ? t(key) : action;
  };
}

function fieldsOf(state: unknown): Map<string, string> {
  return new Map(
    Object.entries(typeof state === "object" ? (state ?? {}) : { value: state }).map(
      ([field, value]) => [
        field,
        typeof value === "string" ? value : JSON.stringify(value, null, 2),
      ],
    ),
  );
}

function Comparison({ before, after }: { before?: unknown; after?: unknown }): ReactNode {
  const t = useTranslations("audit");
  const sides = [
    { name: t("before"), fields: fieldsOf(before ?? null), wash: "var(--excluded-wash)" },
    { name: t("after"), fields: fieldsOf(after ?? null), wash: "var(--kept-wash)" },
  ].filter(({ fields }) => fields.size > 0);
  const names = [...new Set(sides.flatMap(({ fields }) => [...fields.keys()]))];
  if (names.length === 0) {
    return <Hint size="sm">{t("noDetails")}</Hint>;
  }
  return (
    <Table layout="fixed">
      <Table.Thead>
        <Table.Tr>
          <Table.Th w={130}>{t("field")}</Table.Th>
          {sides.map(({ name }) => (
            <Table.Th key={name}>{name}</Table.Th>
          ))}
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {names.map((field) => {
          const differs = new Set(sides.map(({ fields }) => fields.get(field))).size > 1;
          return (
            <Table.Tr key={field} style={{ verticalAlign: "top" }}>
              <Table.Th scope="row" fw={differs ? 600 : 400}>
                {field}
              </Table.Th>
              {sides.map(({ name, fields, wash }) => (
                <Table.Td
                  key={name}
                  fz="xs"
                  ff="monospace"
                  bg={differs ? wash : undefined}
                  style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}
                >
                  {fields.get(field)}
                </Table.Td>
              ))}
            </Table.Tr>
          );
        })}
      </Table.Tbody>
    </Table>
  );
}

export function EntryDrawer({
  entry,
  onClose,
}: {
  entry: AuditSummary;
  onClose(): void;
}): ReactNode {
  const format = useFormat();
  const actionName = useActionName();
  const query = useQuery(useTRPC().audit.get.queryOptions({ id: entry.id }));
  return (
    <DetailsDrawer size={820} title={actionName(entry.action)} onClose={onClose}>
      <Stack>
        <Text size="sm">
          {entry.actor.name} · {format.dateTime(entry.at)} ·{" "}
          <Code>{`${entry.subjectType} ${entry.subjectId}`}</Code>
        </Text>
        <QueryState query={query}>
          {({ before, after }) => <Comparison before={before} after={after} />}
        </QueryState>
      </Stack>
    </DetailsDrawer>
  );
}
