import { Button, Radio, Stack, TextInput } from "@mantine/core";
import { IconArrowsJoin, IconEqualNot } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { MergeRequest } from "@/server/shared/identity";
import { LONGEST_ID } from "@/server/shared/users";
import { useTRPCClient } from "../../../ui/trpc";
import { DifferentDialog } from "../../identity/exception-dialogs";
import { PreviewDialog } from "../../identity/preview-dialog";
import { shortId } from "./origins";

function MergeWithDialog({ id, onClose }: { id: string; onClose(): void }): ReactNode {
  const t = useTranslations("users.mergeWith");
  const client = useTRPCClient();
  const [text, setText] = useState("");
  const [survivor, setSurvivor] = useState("this");

  async function prepare(): Promise<Pick<MergeRequest, "pairs">> {
    const { users } = await client.users.search.query({ text });
    // An identifier that the two share finds this user as well.
    const [other, ...more] = users.filter((user) => user.id !== id);
    if (!other) throw new Error(t(users.length > 0 ? "same" : "nobody"));
    if (more.length > 0) throw new Error(t("several"));
    return {
      pairs: [survivor === "this" ? { from: other.id, into: id } : { from: id, into: other.id }],
    };
  }

  return (
    <PreviewDialog
      title={t("title", { id: shortId(id) })}
      disabled={text.trim() === ""}
      prepare={prepare}
      onClose={onClose}
    >
      <TextInput
        data-autofocus
        label={t("other")}
        description={t("otherHint")}
        autoComplete="off"
        spellCheck={false}
        maxLength={LONGEST_ID}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      <Radio.Group
        label={t("survivor")}
        description={t("survivorHint")}
        value={survivor}
        onChange={setSurvivor}
      >
        <Stack gap="xs" mt="xs">
          <Radio value="this" label={t("keepThis")} />
          <Radio value="other" label={t("keepOther")} />
        </Stack>
      </Radio.Group>
    </PreviewDialog>
  );
}

/** Buttons to merge the user on the screen with another, or to keep the two apart. */
export function MergeActions({ id }: { id: string }): ReactNode {
  const t = useTranslations("users");
  const [open, setOpen] = useState<"merge" | "different">();
  const close = (): void => setOpen(undefined);
  return (
    <>
      <Button
        size="xs"
        variant="default"
        leftSection={<IconArrowsJoin size={15} />}
        onClick={() => setOpen("merge")}
      >
        {t("mergeWith.start")}
      </Button>
      <Button
        size="xs"
        variant="default"
        leftSection={<IconEqualNot size={15} />}
        onClick={() => setOpen("different")}
      >
        {t("differentFrom")}
      </Button>
      {open === "merge" && <MergeWithDialog id={id} onClose={close} />}
      {open === "different" && <DifferentDialog id={id} onClose={close} />}
    </>
  );
}
