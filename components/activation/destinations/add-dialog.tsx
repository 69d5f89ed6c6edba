import { SimpleGrid, Text, UnstyledButton } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { PlatformInfo } from "@/server/shared/destinations";
import { Dialog } from "../../ui/dialog";
import { QueryState } from "../../ui/states";
import { Hint } from "../../ui/text";
import classes from "./add-dialog.module.css";
import { DestinationDialog } from "./destination-dialog";
import { usePlatforms, useWords } from "./use-platforms";

/** The choice of a platform, which leads to its form. */
export function AddDestinationDialog({ onClose }: { onClose(): void }): ReactNode {
  const t = useTranslations("destinations");
  const words = useWords();
  const query = usePlatforms();
  const [chosen, setChosen] = useState<PlatformInfo>();
  if (chosen) return <DestinationDialog platform={chosen} onClose={onClose} />;
  return (
    <Dialog size={680} title={t("choosePlatform")} onClose={onClose}>
      <QueryState query={query}>
        {({ platforms }) => (
          <SimpleGrid cols={2} spacing="sm">
            {platforms.map((platform) => (
              <UnstyledButton
                key={platform.type}
                className={classes.platform}
                onClick={() => setChosen(platform)}
              >
                <Text span size="sm" fw={600}>
                  {words(platform.name)}
                </Text>
                <Hint span>{words(platform.summary)}</Hint>
              </UnstyledButton>
            ))}
          </SimpleGrid>
        )}
      </QueryState>
    </Dialog>
  );
}
