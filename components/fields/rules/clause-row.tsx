import { Button, CloseButton, Group, SegmentedControl, Select, Stack } from "@mantine/core";
import { IconChevronDown, IconChevronUp } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useIdentifierTypes } from "../../ui/use-identifier-types";
import { EventPicker } from "../events/event-condition";
import { useEventNames } from "../events/use-event-names";
import { useLibrary } from "../library";
import { TagPicker } from "../tags/tag-picker";
import type { Clause, Editable } from "./draft";
import { IdentifierPicker } from "./identifier-picker";
import { useDescribe } from "./use-describe";

const GROUPS = ["tags", "identifiers", "events", "audiences"] as const;

interface ClauseRowProps {
  clause: Clause;
  /** The tag being defined, which cannot be its own input. */
  ownKey: string | undefined;
  onChange(clause: Clause): void;
  onRemove: (() => void) | undefined;
}

function subjectOf(condition: Editable): string {
  if (condition.type === "all") return "all";
  if (condition.type === "event") return `event ${condition.event}`;
  if (condition.type === "identifier") return `identifier ${condition.idType}`;
  return condition.type === "audience" ? `audience ${condition.audience}` : `tag ${condition.tag}`;
}

export function ClauseRow({ clause, ownKey, onChange, onRemove }: ClauseRowProps): ReactNode {
  const t = useTranslations("rules.conditions");
  const { tags, audiences, findTag } = useLibrary();
  const describe = useDescribe();
  const [isOpen, setOpen] = useState(false);
  const { condition, negated } = clause;
  const tag = condition && "tag" in condition ? findTag(condition.tag) : undefined;
  const { names } = useEventNames();
  const event = condition?.type === "event" ? condition : undefined;
  const identifier = condition?.type === "identifier" ? condition : undefined;
  const types = useIdentifierTypes().data?.types ?? [];
  const hasPicker = !!(tag || event || identifier);
  const chosen = condition && subjectOf(condition);

  const groups: Record<(typeof GROUPS)[number], [string, Editable][]> = {
    tags: tags
      .filter((each) => each === tag || (each.state === "active" && each.key !== ownKey))
      .map(({ key, name, kind }) => [
        name,
        kind === "number" || kind === "date"
          ? { type: "range", tag: key }
          : { type: "tag", tag: key, in: [] },
      ]),
    identifiers: types
      .filter(({ key, loaded }) => loaded || key === identifier?.idType)
      .map(({ key, name }) => [name, { type: "identifier", idType: key }]),
    events: [...new Set([...names, ...(event ? [event.event] : [])])].map((name) => [
      name,
      { type: "event", event: name },
    ]),
    audiences: [
      [t("everyone"), { type: "all" }],
      ...audiences
        .filter(({ id, archivedAt }) => !archivedAt || chosen === `audience ${id}`)
        .map(({ id, name }): [string, Editable] => [name, { type: "audience", audience: id }]),
    ],
  };

  const change = (next: Editable): void => onChange({ ...clause, condition: next });

  function choose(subject: string | null): void {
    const found = Object.values(groups)
      .flat()
      .find(([, each]) => subjectOf(each) === subject);
    onChange({ ...clause, condition: found?.[1] });
    setOpen(true);
  }

  return (
    <Stack gap={8}>
      <Group gap="xs" wrap="nowrap">
        <SegmentedControl
          size="xs"
          flex="none"
          aria-label={t("polarity")}
          data={[
            { value: "meets", label: t("meets") },
            { value: "fails", label: t("fails") },
          ]}
          value={negated ? "fails" : "meets"}
          onChange={(value) => onChange({ ...clause, negated: value === "fails" })}
        />
        <Select
          size="xs"
          w={200}
          flex="none"
          searchable
          allowDeselect={false}
          aria-label={t("subject")}
          placeholder={t("subject")}
          data={GROUPS.map((group) => ({
            group: t(group),
            items: groups[group].map(([label, each]) => ({ value: subjectOf(each), label })),
          }))}
          value={chosen ?? null}
          onChange={choose}
        />
        {hasPicker && condition && (
          <Button
            size="xs"
            variant="default"
            fw={400}
            aria-expanded={isOpen}
            rightSection={isOpen ? <IconChevronUp size={14} /> : <IconChevronDown size={14} />}
            onClick={() => setOpen(!isOpen)}
          >
            {describe(condition).detail || t("choose")}
          </Button>
        )}
        {onRemove && <CloseButton ml="auto" aria-label={t("removeCondition")} onClick={onRemove} />}
      </Group>
      {isOpen && hasPicker && (
        <Stack gap="xs" maw={420} pl="md" pb="xs">
          {tag && condition && "tag" in condition && (
            <TagPicker key={tag.key} tag={tag} condition={condition} onChange={change} />
          )}
          {identifier && <IdentifierPicker condition={identifier} onChange={change} />}
          {event && <EventPicker condition={event} onChange={change} />}
        </Stack>
      )}
    </Stack>
  );
}
