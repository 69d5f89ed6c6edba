import { Button, Divider, Group, Stack } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { type Behaviour, DEFAULT_REFRESH } from "@/server/shared/behaviours";
import { ChangeError } from "../../fields/tags/change-error";
import { NamingFields, useNaming } from "../../fields/tags/naming";
import { useTagChange } from "../../fields/tags/use-tag-change";
import { toTiming, toTimingDraft } from "../../fields/timing/timing-draft";
import { TimingFields } from "../../fields/timing/timing-fields";
import { Dialog } from "../../ui/dialog";
import { useTRPCClient } from "../../ui/trpc";
import { DefinitionFields } from "./definition-fields";
import { BLANK_DRAFT, toDefinition, toDraft } from "./draft";

interface BehaviourDialogProps {
  /** Unset for a new tag. */
  behaviour?: Behaviour;
  onSaved(key: string): void;
  onClose(): void;
}

export function BehaviourDialog({ behaviour, onSaved, onClose }: BehaviourDialogProps): ReactNode {
  const t = useTranslations();
  const client = useTRPCClient();
  const naming = useNaming();
  const [draft, setDraft] = useState(behaviour ? toDraft(behaviour.definition) : BLANK_DRAFT);
  const [timing, setTiming] = useState(() =>
    toTimingDraft({ cron: behaviour ? behaviour.cron : DEFAULT_REFRESH, onChange: false }),
  );
  const [expected] = useState(
    behaviour && { definition: behaviour.definition, cron: behaviour.cron },
  );

  const cron = toTiming(timing)?.cron;
  const key = behaviour?.key ?? naming.values.key;
  const definition = toDefinition(draft);

  const save = useMutation({
    ...useTagChange(() => onSaved(key)),
    async mutationFn(confirm: boolean) {
      if (!definition) return;
      if (behaviour)
        await client.behaviours.update.mutate({ key, definition, cron, expected, confirm });
      else await client.behaviours.create.mutate({ ...naming.values, definition, cron });
    },
  });

  return (
    <Dialog
      size={820}
      title={behaviour ? t("behaviours.editTitle", { name: behaviour.name }) : t("behaviours.new")}
      onClose={onClose}
      closeOnClickOutside={false}
      closeOnEscape={false}
    >
      <Stack>
        {!behaviour && <NamingFields naming={naming} example={t("behaviours.nameHint")} />}
        <DefinitionFields
          draft={draft}
          onChange={(change) => {
            // A pending request for confirmation was about the old definition, so it is dropped.
            save.reset();
            setDraft({ ...draft, ...change });
          }}
        />
        <Divider />
        <TimingFields clockOnly value={timing} onChange={setTiming} />
        <ChangeError error={save.error} onConfirm={() => save.mutate(true)} />
        <Group gap="xs" justify="flex-end">
          <Button variant="default" onClick={onClose}>
            {t("ui.cancel")}
          </Button>
          <Button
            disabled={key === "" || !definition || cron === undefined}
            loading={save.isPending}
            onClick={() => save.mutate(false)}
          >
            {t("ui.save")}
          </Button>
        </Group>
      </Stack>
    </Dialog>
  );
}
