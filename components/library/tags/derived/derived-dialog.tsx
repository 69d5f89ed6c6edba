import { Button, Group, Radio, Stack } from "@mantine/core";
import { IconPlus } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { RuleContent } from "@/server/shared/rule";
import { TAG_LIMITS, type TagDefinition, type TagDetails } from "@/server/shared/tags";
import { blankValue, toDraft, toRule, type ValueDraft } from "../../../fields/rules/draft";
import { ChangeError } from "../../../fields/tags/change-error";
import { NamingFields, useNaming } from "../../../fields/tags/naming";
import { useTagChange } from "../../../fields/tags/use-tag-change";
import { Dialog } from "../../../ui/dialog";
import { useTRPCClient } from "../../../ui/trpc";
import { ValueCard } from "./value-card";

interface DerivedDialogProps {
  /** Unset for a new tag. */
  tag?: TagDetails;
  onSaved(key: string): void;
  onClose(): void;
}

/** The rule for the users who meet the last of these rules and none before it. */
function firstMatch(rules: (RuleContent | undefined)[]): RuleContent | undefined {
  const roots = rules.flatMap((rule) => rule?.root ?? []);
  const include = roots.pop();
  if (!include || rules.includes(undefined)) return undefined;
  if (roots.length === 0) return rules[0];
  return {
    version: 1,
    root: { type: "except", include, exclude: { type: "or", children: roots } },
  };
}

export function DerivedDialog({ tag, onSaved, onClose }: DerivedDialogProps): ReactNode {
  const t = useTranslations("tags");
  const tUi = useTranslations("ui");
  const client = useTRPCClient();
  const naming = useNaming();
  const [match, setMatch] = useState<TagDefinition["match"]>(tag?.definition?.match ?? "first");
  const [drafts, setDrafts] = useState(
    () => tag?.definition?.values.map(toDraft) ?? [blankValue()],
  );
  const [expectedDefinition] = useState(tag?.definition ?? undefined);

  const key = tag?.key ?? naming.values.key;
  const rules = drafts.map(toRule);
  const values = drafts.flatMap(({ value }, index) => {
    const rule = rules[index];
    return rule && value.trim() ? { value, rule } : [];
  });
  const isComplete = key !== "" && values.length === drafts.length;
  const save = useMutation({
    ...useTagChange(() => onSaved(key)),
    mutationFn(confirm: boolean) {
      const definition = { match, values };
      return tag
        ? client.tags.redefine.mutate({ key, definition, expectedDefinition, confirm })
        : client.tags.create.mutate({ ...naming.values, definition });
    },
  });

  function change(next: ValueDraft[]): void {
    // A pending request for confirmation was about the old rules, so it is dropped.
    save.reset();
    setDrafts(next);
  }

  return (
    <Dialog
      size={820}
      title={tag ? t("derived.editTitle", { name: tag.name }) : t("derived.new")}
      onClose={onClose}
      closeOnClickOutside={false}
      closeOnEscape={false}
    >
      <Stack>
        {!tag && <NamingFields naming={naming} example={t("derived.nameHint")} />}
        <Radio.Group
          label={t("derived.match")}
          value={match}
          onChange={(value) => setMatch(value === "all" ? "all" : "first")}
        >
          <Group mt={6}>
            <Radio value="first" label={t("derived.first")} />
            <Radio value="all" label={t("derived.all")} />
          </Group>
        </Radio.Group>
        {drafts.map((draft, index) => (
          <ValueCard
            key={draft.id}
            draft={draft}
            position={index}
            total={drafts.length}
            ownKey={tag?.key}
            holders={match === "first" ? firstMatch(rules.slice(0, index + 1)) : rules[index]}
            onChange={(next) => change(drafts.with(index, next))}
            onMove={(by) => change(drafts.toSpliced(index, 1).toSpliced(index + by, 0, draft))}
            onRemove={() => change(drafts.toSpliced(index, 1))}
          />
        ))}
        <ChangeError error={save.error} onConfirm={() => save.mutate(true)} />
        <Group gap="xs">
          <Button
            variant="default"
            mr="auto"
            leftSection={<IconPlus size={16} />}
            disabled={drafts.length >= TAG_LIMITS.derivedValues}
            onClick={() => change([...drafts, blankValue()])}
          >
            {t("derived.addValue")}
          </Button>
          <Button variant="default" onClick={onClose}>
            {tUi("cancel")}
          </Button>
          <Button
            disabled={!isComplete}
            loading={save.isPending}
            onClick={() => save.mutate(false)}
          >
            {tUi("save")}
          </Button>
        </Group>
      </Stack>
    </Dialog>
  );
}
