import {
  MultiSelect,
  NativeSelect,
  NumberInput,
  SimpleGrid,
  Textarea,
  TextInput,
} from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ChangeEvent, ReactNode } from "react";
import { SQL_CONNECTIONS } from "@/server/shared/connections";
import type { QualityColumns } from "@/server/shared/quality";
import { ConnectionSelect } from "../connections/connection-select";
import type { TestDraft, TestField } from "./test-draft";

const CODE = { input: { fontFamily: "var(--mantine-font-family-monospace)", fontSize: 13 } };

interface TestFieldsProps extends QualityColumns {
  draft: TestDraft;
  isTag: boolean;
  lookups: string[];
  onChange(change: Partial<TestDraft>): void;
}

type Bound = {
  label: string;
  value: string;
  onChange(event: ChangeEvent<{ value: string }>): void;
};

/** The fields that the draft's kind of test takes. */
export function TestFields({
  draft,
  isTag,
  columns,
  lookups,
  onChange,
}: TestFieldsProps): ReactNode {
  const t = useTranslations("quality.fields");
  const names = columns.map(({ name }) => name);
  const bind = (field: TestField): Bound => ({
    label: t(field),
    value: draft[field],
    onChange: ({ currentTarget }) => onChange({ [field]: currentTarget.value }),
  });
  const figure = (field: TestField, max?: number): ReactNode => (
    <NumberInput
      {...bind(field)}
      hideControls
      allowNegative={false}
      allowDecimal={field !== "minutes" && field !== "from"}
      max={max}
      onChange={(value) => onChange({ [field]: String(value) })}
    />
  );
  const pair = (left: ReactNode, right: ReactNode): ReactNode => (
    <SimpleGrid cols={2}>
      {left}
      {right}
    </SimpleGrid>
  );
  const choose = { value: "", label: t("choose"), disabled: true };
  const column = !isTag && <NativeSelect {...bind("column")} data={[choose, ...names]} />;
  const tolerance = figure("tolerance", 100);
  const basis = (kind: "consistent" | "fresh", types: string[]): ReactNode => (
    <NativeSelect
      {...bind("column")}
      label={t(`${kind}.label`)}
      data={[
        { value: "", label: t(`${kind}.none`, { unit: isTag ? "users" : "rows" }) },
        ...columns
          .filter(({ type }) => types.includes(type) || (type === "text" && !isTag))
          .map(({ name }) => ({ value: name, label: t(`${kind}.of`, { name }) })),
      ]}
    />
  );
  const query = (description: string, placeholder: string): ReactNode => (
    <Textarea
      {...bind("query")}
      description={description}
      placeholder={placeholder}
      inputWrapperOrder={["label", "input", "description"]}
      styles={CODE}
      autosize
      minRows={3}
      spellCheck={false}
    />
  );
  const onColumn = (own?: ReactNode): ReactNode => (
    <>
      {pair(column, tolerance)}
      {own}
    </>
  );

  switch (draft.type) {
    case "complete":
    case "users":
      return onColumn();
    case "unique":
      return pair(
        !isTag && (
          <MultiSelect
            label={t("columns")}
            data={names}
            value={draft.columns}
            onChange={(own) => onChange({ columns: own })}
          />
        ),
        tolerance,
      );
    case "range":
      return onColumn(
        pair(
          <TextInput {...bind("min")} placeholder={t("boundHint")} />,
          <TextInput {...bind("max")} placeholder={t("boundHint")} />,
        ),
      );
    case "pattern":
      return onColumn(<TextInput {...bind("pattern")} styles={CODE} placeholder="[A-Z]{2}\d{6}" />);
    case "allowed":
      return onColumn(<Textarea {...bind("values")} autosize minRows={3} maxRows={8} />);
    case "lookup":
      return onColumn(<NativeSelect {...bind("table")} data={[choose, ...lookups]} />);
    case "consistent":
      return (
        <>
          {pair(basis("consistent", ["integer", "number"]), tolerance)}
          <ConnectionSelect
            types={SQL_CONNECTIONS}
            value={draft.connection}
            onChange={(connection) => onChange({ connection })}
          />
          {query(t("originHint"), "SELECT count(*) FROM orders")}
        </>
      );
    case "fresh":
      return pair(basis("fresh", ["date", "time"]), figure("minutes"));
    case "volume":
      return (
        <SimpleGrid cols={3}>
          {figure("fall", 100)}
          {figure("rise")}
          {figure("from")}
        </SimpleGrid>
      );
    case "distribution":
      return (
        <>
          {column}
          {pair(figure("shift", 100), figure("from"))}
        </>
      );
    case "sql": {
      const lent = columns.flatMap(({ name, isLent }) => (isLent ? name : []));
      const shown = isTag ? "value, users" : lent.join(", ");
      return query(t("sqlHint", { columns: shown }), "SELECT * FROM candidate WHERE …");
    }
  }
}
