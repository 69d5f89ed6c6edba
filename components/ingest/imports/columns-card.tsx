import {
  Card,
  Checkbox,
  Group,
  NativeSelect,
  SimpleGrid,
  Stack,
  Table,
  TextInput,
  Title,
} from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { IdentifierType } from "@/server/shared/tags";
import { Hint } from "../../ui/text";
import {
  type Choices,
  type ColumnChoice,
  type IdChoice,
  identifierTypeOf,
  type Plan,
} from "./choices";
import { ColumnRow } from "./column-row";
import classes from "./imports.module.css";
import { MatchFields } from "./match-fields";

interface ColumnsCardProps {
  plan: Plan;
  identifierTypes: IdentifierType[];
  choices: Choices;
  onChange(change: Partial<Choices>): void;
}

export function ColumnsCard({
  plan,
  identifierTypes,
  choices,
  onChange,
}: ColumnsCardProps): ReactNode {
  const t = useTranslations("imports.columns");

  function changeColumn(name: string, change: Partial<ColumnChoice>): void {
    onChange({
      columns: new Map(choices.columns).set(name, { ...choices.columns.get(name), ...change }),
    });
  }

  return (
    <Card p="lg" style={{ overflow: "visible" }}>
      <Stack>
        <Title order={2}>{t("title")}</Title>
        <Group align="flex-start" justify="space-between">
          <NativeSelect
            w={520}
            maw="100%"
            label={t(plan.match ? "matchedBy" : "id")}
            description={
              plan.id === "rows" ? t("rowsHint") : t(plan.match ? "matchHint" : "idHint")
            }
            inputWrapperOrder={["label", "input", "description"]}
            value={plan.id ?? ""}
            onChange={({ currentTarget }) => onChange({ id: currentTarget.value as IdChoice })}
            data={[
              ...(plan.id ? [] : [{ value: "", label: t("chooseId"), disabled: true }]),
              ...plan.idColumns.map((name) => ({ value: `column:${name}`, label: name })),
              ...(plan.isLong ? [] : [{ value: "rows", label: t("rows") }]),
            ]}
          />
          {plan.columns.some(({ use, kind }) => use === "tag" && kind === "multiple") && (
            <TextInput
              w={240}
              label={t("separator")}
              placeholder="|"
              maxLength={8}
              value={choices.multiSeparator}
              onChange={({ currentTarget }) => onChange({ multiSeparator: currentTarget.value })}
            />
          )}
        </Group>
        {plan.id !== "rows" && (
          <MatchFields match={plan.match} onChange={(match) => onChange({ match })} />
        )}
        <SimpleGrid cols={{ base: 1, md: 2 }}>
          {plan.id === "rows" && (
            <Checkbox
              className={classes.choice}
              label={t("sameRows")}
              description={t("sameRowsHint")}
              checked={plan.sameRows ?? false}
              onChange={({ currentTarget }) => onChange({ sameRows: currentTarget.checked })}
            />
          )}
          <Checkbox
            className={classes.choice}
            label={t("identifiersOnly")}
            description={t("identifiersOnlyHint")}
            checked={plan.identifiersOnly}
            onChange={({ currentTarget }) => onChange({ identifiersOnly: currentTarget.checked })}
          />
          {plan.columns.some(identifierTypeOf) && (
            <Checkbox
              className={classes.choice}
              label={t("addIdentifiers")}
              description={t(plan.replace ? "addNeedsUpdate" : "addIdentifiersHint")}
              disabled={plan.replace}
              checked={plan.addIdentifiers}
              onChange={({ currentTarget }) => onChange({ addIdentifiers: currentTarget.checked })}
            />
          )}
        </SimpleGrid>
        <Table
          layout="fixed"
          verticalSpacing={6}
          stickyHeader
          stickyHeaderOffset="var(--shell-height)"
        >
          <Table.Thead>
            <Table.Tr>
              <Table.Th w="24%">{t("column")}</Table.Th>
              <Table.Th>{t("examples")}</Table.Th>
              <Table.Th w={180}>{t("use")}</Table.Th>
              <Table.Th w={230}>{t("kind")}</Table.Th>
              <Table.Th w={110}>{t("case")}</Table.Th>
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {plan.columns.map((column) => (
              <ColumnRow
                key={column.name}
                column={column}
                isMatched={column.isId && !!plan.match}
                mayBeTag={!plan.identifiersOnly}
                identifierTypes={identifierTypes}
                onChange={(change) => changeColumn(column.name, change)}
              />
            ))}
          </Table.Tbody>
        </Table>
        {plan.columns.some((column) => identifierTypeOf(column) && column.hash !== "raw") && (
          <Hint>{t("hashedHint")}</Hint>
        )}
      </Stack>
    </Card>
  );
}
