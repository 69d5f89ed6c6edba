import { Checkbox, NativeSelect, SimpleGrid, TextInput } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { columnTypeSchema, type RemoteOrigin } from "@/server/shared/origins";
import type { EventsMapping } from "@/server/shared/sources";
import { Rows } from "../../../ui/rows";
import { Section } from "../../../ui/section";
import classes from "../../imports/imports.module.css";
import { MatchFields } from "../../imports/match-fields";
import { hasGuessedTypes, type LookupDraft, type PreviewColumn } from "./draft";

interface CardProps<Draft> {
  origin: RemoteOrigin;
  columns: PreviewColumn[];
  draft: Draft;
  onOrigin(origin: RemoteOrigin): void;
  onChange(draft: Draft): void;
}

interface ColumnSelectProps {
  label: string;
  columns: PreviewColumn[];
  value: string;
  /** What no column means, if that is a choice. */
  none?: string;
  onChange(name: string): void;
}

function ColumnSelect({ label, columns, value, none, onChange }: ColumnSelectProps): ReactNode {
  const t = useTranslations("sources.target");
  const names = columns.filter(({ type }) => type !== "list").map(({ name }) => name);
  return (
    <NativeSelect
      label={label}
      value={value}
      data={[{ value: "", label: none ?? t("choose"), disabled: !none }, ...names]}
      onChange={({ currentTarget }) => onChange(currentTarget.value)}
    />
  );
}

/** The columns other than `fixed`, each with whether it is kept. */
function KeptColumns<Draft extends EventsMapping | LookupDraft>({
  origin,
  columns,
  draft,
  fixed,
  onOrigin,
  onChange,
}: CardProps<Draft> & { fixed: (string | undefined)[] }): ReactNode {
  const t = useTranslations("sources");

  function kept({ name, isComputed }: PreviewColumn): ReactNode {
    const others = draft.skip.filter((other) => other !== name);
    return (
      <Checkbox
        className={classes.choice}
        size="xs"
        label={name}
        disabled={isComputed && draft.type === "lookup"}
        checked={!draft.skip.includes(name)}
        onChange={({ currentTarget }) =>
          onChange({ ...draft, skip: currentTarget.checked ? others : [...others, name] })
        }
      />
    );
  }

  function typeOf({ name, type, isComputed }: PreviewColumn): ReactNode {
    if (isComputed || !hasGuessedTypes(origin)) return t(`types.${type}`);
    const others = origin.columns.filter((other) => other.name !== name);
    return (
      <NativeSelect
        size="xs"
        aria-label={t("target.typeOf", { name })}
        value={type}
        data={columnTypeSchema.options.map((value) => ({ value, label: t(`types.${value}`) }))}
        onChange={({ currentTarget }) =>
          onOrigin({
            ...origin,
            columns: [...others, { name, type: columnTypeSchema.parse(currentTarget.value) }],
          })
        }
      />
    );
  }

  return (
    <Rows
      rows={columns.filter(({ name }) => !fixed.includes(name))}
      keyOf={({ name }) => name}
      columns={[
        { heading: t(`target.kept.${draft.type}`), cell: kept },
        { heading: t("target.type"), width: 220, cell: typeOf },
      ]}
    />
  );
}

export function EventsCard(props: CardProps<EventsMapping>): ReactNode {
  const t = useTranslations();
  const { columns, draft, onChange } = props;
  return (
    <Section title={t("imports.columns.title")}>
      <SimpleGrid cols={{ base: 1, sm: 4 }}>
        <ColumnSelect
          label={t(draft.match ? "imports.columns.matchedBy" : "ui.userId")}
          columns={columns}
          value={draft.id}
          onChange={(id) => onChange({ ...draft, id })}
        />
        <ColumnSelect
          label={t("sources.target.time")}
          columns={columns}
          value={draft.time}
          onChange={(time) => onChange({ ...draft, time })}
        />
        <ColumnSelect
          label={t("sources.target.event")}
          columns={columns}
          none={t("sources.target.oneEvent")}
          value={draft.event ?? ""}
          onChange={(event) =>
            onChange({ ...draft, event: event || undefined, eventName: undefined })
          }
        />
        {!draft.event && (
          <TextInput
            label={t("sources.target.eventName")}
            value={draft.eventName ?? ""}
            onChange={({ currentTarget }) =>
              onChange({ ...draft, event: undefined, eventName: currentTarget.value })
            }
          />
        )}
      </SimpleGrid>
      <MatchFields match={draft.match} onChange={(match) => onChange({ ...draft, match })} />
      <KeptColumns {...props} fixed={[draft.id, draft.time, draft.event]} />
    </Section>
  );
}

export function LookupCard({
  isSaved,
  ...props
}: CardProps<LookupDraft> & { isSaved: boolean }): ReactNode {
  const t = useTranslations();
  const { columns, draft, onChange } = props;
  return (
    <Section title={t("imports.columns.title")}>
      <SimpleGrid cols={{ base: 1, sm: 2 }}>
        <TextInput
          label={t("sources.target.table")}
          maxLength={63}
          disabled={isSaved}
          value={draft.table}
          onChange={({ currentTarget }) => onChange({ ...draft, table: currentTarget.value })}
        />
        <ColumnSelect
          label={t("sources.target.lookupKey")}
          columns={columns}
          value={draft.key}
          onChange={(key) => onChange({ ...draft, key })}
        />
      </SimpleGrid>
      <KeptColumns {...props} fixed={[draft.key]} />
    </Section>
  );
}
