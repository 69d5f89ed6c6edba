import { Button } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Destination } from "@/server/shared/destinations";
import { DeleteButton } from "../../ui/delete-button";
import { useTRPCClient } from "../../ui/trpc";
import { useRefresh } from "../../ui/use-refresh";
import { DestinationDialog, type SetupStep } from "./destination-dialog";
import { usePlatform } from "./use-platforms";

export function DestinationActions({ destination }: { destination: Destination }): ReactNode {
  const t = useTranslations("destinations");
  const client = useTRPCClient();
  const refresh = useRefresh("destinations");
  const { id, name, type, syncs } = destination;
  const platform = usePlatform(type);
  const [step, setStep] = useState<SetupStep>();
  return (
    <>
      <Button variant="default" size="xs" onClick={() => setStep("test")}>
        {t("actions.test")}
      </Button>
      <Button variant="default" size="xs" onClick={() => setStep("form")}>
        {t("actions.edit")}
      </Button>
      <DeleteButton
        label={t("actions.delete")}
        title={t("deleteTitle", { name })}
        warning={syncs > 0 ? t("deleteInUse", { count: syncs }) : t("deleteWarning")}
        isBlocked={syncs > 0}
        remove={() => client.destinations.delete.mutate({ destination: id }).then(refresh)}
      />
      {step && platform && (
        <DestinationDialog
          platform={platform}
          destination={destination}
          startsAt={step}
          onClose={() => setStep(undefined)}
        />
      )}
    </>
  );
}
