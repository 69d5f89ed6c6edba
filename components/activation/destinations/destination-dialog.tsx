import { Checkbox } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Destination, PlatformInfo } from "@/server/shared/destinations";
import { FormDialog } from "../../ui/form-dialog";
import { useTRPCClient } from "../../ui/trpc";
import { noticeOf } from "../../ui/use-notice";
import { useRefresh } from "../../ui/use-refresh";
import { type DestinationDraft, DestinationFields } from "./destination-fields";
import { toSettings, toSettingsDraft } from "./settings-draft";
import { TestDialog } from "./test-dialog";
import { useWords } from "./use-platforms";

export type SetupStep = "form" | "test";

interface DestinationDialogProps {
  platform: PlatformInfo;
  /** Unset for a new one. */
  destination?: Destination;
  startsAt?: SetupStep;
  onClose(): void;
}

/** A destination's form and its connection test. What was typed is kept from one to the other. */
export function DestinationDialog(props: DestinationDialogProps): ReactNode {
  const t = useTranslations("destinations.form");
  const words = useWords();
  const { destinations } = useTRPCClient();
  const refresh = useRefresh("destinations", "syncs");
  const { platform, destination, startsAt = "form", onClose } = props;
  const { type, fields } = platform;
  const [step, setStep] = useState(startsAt);
  const [stored, setStored] = useState(destination);
  const [generated, setGenerated] = useState<Record<string, string>>({});
  // Unset until the server has asked whether a changed address is a move.
  const [hasMoved, setHasMoved] = useState<boolean>();
  const [draft, setDraft] = useState<DestinationDraft>({
    name: destination?.name ?? "",
    settings: toSettingsDraft(fields, destination),
    needsApproval: destination?.needsApproval ?? false,
  });

  async function save(): Promise<void> {
    const definition = { ...draft, settings: { ...toSettings(fields, draft.settings), type } };
    const saved = await (stored
      ? destinations.update.mutate({
          ...definition,
          destination: stored.id,
          expectedUpdatedAt: stored.updatedAt,
          hasMoved,
        })
      : destinations.create.mutate(definition));
    await refresh();
    setStored(saved);
    setHasMoved(undefined);
    setGenerated({ ...generated, ...saved.generated });
    // A secret that Corral made joins the form, so that mending another setting does not lose it.
    setDraft({ ...draft, settings: { ...draft.settings, ...saved.generated } });
    setStep("test");
  }

  function explain(error: unknown): never {
    const notice = noticeOf(error);
    if (notice?.code === "destination.placeChange") setHasMoved(false);
    if (notice?.code !== "request.invalid") throw error;
    // The server names a faulty setting by its key, which the form does not show.
    const reason = String(notice.params.reason).replace(/settings\.(\w+)/g, (path, key) => {
      const field = fields.find((each) => each.key === key);
      return field ? words(field.label) : path;
    });
    throw new Error(reason);
  }

  if (step === "test" && stored) {
    return (
      <TestDialog
        destination={stored}
        generated={fields.flatMap(({ key, label }) => {
          const value = generated[key];
          return value && value === draft.settings[key] ? { label: words(label), value } : [];
        })}
        onEdit={() => setStep("form")}
        onClose={onClose}
      />
    );
  }
  return (
    <FormDialog
      isLong
      size={600}
      title={t(stored ? "editTitle" : "addTitle", { platform: words(platform.name) })}
      submitLabel={t("save")}
      onSubmit={() => save().catch(explain)}
      confirmation={
        hasMoved !== undefined && (
          <Checkbox
            label={t("hasMoved")}
            checked={hasMoved}
            onChange={(event) => setHasMoved(event.target.checked)}
          />
        )
      }
      onClose={onClose}
    >
      <DestinationFields platform={platform} stored={stored} value={draft} onChange={setDraft} />
    </FormDialog>
  );
}
