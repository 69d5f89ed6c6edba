import { Button, Grid, NativeSelect, Stack } from "@mantine/core";
import { IconPlugConnected } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { StartedSync } from "@/server/shared/syncs";
import { Dialog } from "../../../ui/dialog";
import { FormDialog } from "../../../ui/form-dialog";
import { Link } from "../../../ui/link";
import { EmptyState, ErrorState, LoadingState } from "../../../ui/states";
import { IfCan, useCan } from "../../../ui/visitor";
import { useWords } from "../../destinations/use-platforms";
import { PreviewPanel } from "./preview-panel";
import { RemoteFields } from "./remote-fields";
import { useOpenSync } from "./use-open-sync";
import type { Preview } from "./use-preview";
import type { Target } from "./use-target";

function DestinationSelect({ target }: { target: Target }): ReactNode {
  const t = useTranslations("syncs");
  const words = useWords();
  const { offers = [], chosen, choose } = target;
  const options = offers.map(({ destination, platform, fits }) => {
    const name = `${destination.name} (${words(platform.name)})`;
    return {
      value: destination.id,
      label: fits ? name : t("send.otherFormat", { name }),
      disabled: !fits,
    };
  });
  return (
    <NativeSelect
      label={t("destination")}
      data-autofocus
      data={chosen ? options : [{ value: "", label: t("remote.choose") }, ...options]}
      value={chosen?.destination.id ?? ""}
      onChange={(event) => choose(event.target.value)}
    />
  );
}

function NoDestination({ hasOthers }: { hasOthers: boolean }): ReactNode {
  const t = useTranslations("syncs.send");
  const tDestinations = useTranslations("destinations");
  const hint = tDestinations(useCan()("destinations:write") ? "emptyHint" : "emptyAskAdmin");
  return (
    <EmptyState
      icon={<IconPlugConnected />}
      title={hasOthers ? t("noneFits") : tDestinations("emptyTitle")}
      description={hasOthers ? t("noneFitsHint") : hint}
    >
      <IfCan scope="destinations:write">
        <Button component={Link} href="/deliveries/destinations">
          {t("setUp")}
        </Button>
      </IfCan>
    </EmptyState>
  );
}

interface SendDialogProps {
  title: string;
  target: Target;
  preview: Preview;
  /** What comes before the form. */
  above?: ReactNode;
  /** Further fields, which are shown once a destination is chosen. */
  children?: ReactNode;
  /** When it runs, which is shown below the preview. */
  timing: ReactNode;
  /** Unset while the form is incomplete. */
  send: (() => Promise<StartedSync>) | undefined;
  onClose(): void;
}

/** What sending an audience and sending an output share: the destination, the remote audience and the preview. */
export function SendDialog(props: SendDialogProps): ReactNode {
  const t = useTranslations("syncs.send");
  const { title, target, preview, send, onClose } = props;
  const { offers, error, chosen } = target;
  const { isOpening, open } = useOpenSync();

  if (!offers?.some(({ fits }) => fits)) {
    return (
      <Dialog size={920} title={title} onClose={onClose}>
        {offers && <NoDestination hasOthers={offers.length > 0} />}
        {!offers &&
          (error ? <ErrorState error={error} onRetry={target.retry} /> : <LoadingState />)}
      </Dialog>
    );
  }
  const needsApproval = preview.data?.needsApproval ?? chosen?.destination.needsApproval;
  return (
    <FormDialog
      isLong
      size={920}
      title={title}
      submitLabel={t(needsApproval ? "askApproval" : "submit")}
      busy={isOpening}
      disabled={!send || !!preview.error}
      onSubmit={() => send?.().then(open)}
      onClose={onClose}
    >
      {props.above}
      <Grid gap="lg">
        <Grid.Col span={{ base: 12, sm: 7 }}>
          <Stack gap="sm">
            <DestinationSelect target={target} />
            <RemoteFields target={target} defaultName={preview.data?.remoteName} />
            {chosen && props.children}
          </Stack>
        </Grid.Col>
        <Grid.Col span={{ base: 12, sm: 5 }}>
          <Stack gap="sm">
            <PreviewPanel preview={preview} />
            {chosen && props.timing}
          </Stack>
        </Grid.Col>
      </Grid>
    </FormDialog>
  );
}
