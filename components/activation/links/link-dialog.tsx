import { Checkbox, NativeSelect, Text, TextInput } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { linkRequestSchema } from "@/server/shared/packages";
import { FormDialog } from "../../ui/form-dialog";
import { useTRPCClient } from "../../ui/trpc";
import { useRefreshPackages } from "../use-refresh";

const LIFETIME_DAYS = [1, 7, 30, 90, 365];
const NEVER = "never";

/** One fixed package, or whichever is the latest of a delivery's output. */
export interface LinkTarget {
  kind: "package" | "latest";
  id: string;
}

interface LinkDialogProps {
  target: LinkTarget;
  preset: string;
  onClose(): void;
}

export function LinkDialog({ target, preset, onClose }: LinkDialogProps): ReactNode {
  const t = useTranslations("links");
  const { links } = useTRPCClient();
  const refresh = useRefreshPackages();
  const isLatest = target.kind === "latest";
  const [name, setName] = useState("");
  const [lifetime, setLifetime] = useState(isLatest ? NEVER : "7");
  // Google pulls only from addresses that ask for a password.
  const [asksPassword, setAsksPassword] = useState(preset === "google");
  const [typedName, setTypedName] = useState("corral");
  const userName = asksPassword ? typedName : undefined;
  const isValid = linkRequestSchema.shape.userName.safeParse(userName).success;
  async function create(): Promise<void> {
    const expiresInHours = lifetime === NEVER ? null : Number(lifetime) * 24;
    const request = { id: target.id, name, expiresInHours, userName };
    await (isLatest ? links.toLatest : links.toPackage).mutate(request).then(refresh);
    onClose();
  }
  return (
    <FormDialog
      title={t("new")}
      submitLabel={t("create")}
      disabled={!isValid}
      onSubmit={create}
      onClose={onClose}
    >
      <Text size="sm">{t(`warning.${target.kind}`)}</Text>
      <TextInput
        data-autofocus
        label={t("name")}
        placeholder={t("namePlaceholder")}
        maxLength={200}
        value={name}
        onChange={(event) => setName(event.target.value)}
      />
      <NativeSelect
        label={t("lifetime")}
        value={lifetime}
        onChange={(event) => setLifetime(event.target.value)}
        data={[
          ...LIFETIME_DAYS.map((count) => ({ value: String(count), label: t("days", { count }) })),
          { value: NEVER, label: t("neverExpires") },
        ]}
      />
      <Checkbox
        label={t("basicAuth")}
        description={t("basicAuthHint")}
        checked={asksPassword}
        onChange={(event) => setAsksPassword(event.target.checked)}
      />
      {asksPassword && (
        <TextInput
          label={t("userName")}
          maxLength={64}
          autoComplete="off"
          error={!isValid && t("badUserName")}
          value={typedName}
          onChange={(event) => setTypedName(event.target.value)}
        />
      )}
    </FormDialog>
  );
}
