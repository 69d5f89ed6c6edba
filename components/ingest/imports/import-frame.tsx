import { Button } from "@mantine/core";
import { IconDatabase } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Link } from "../../ui/link";
import { TabFrame } from "../../ui/tabs/tab-frame";

const TITLES = {
  "import.file": "title",
  "import.events": "eventsTitle",
  "import.lookups": "lookupsTitle",
} as const;

interface ImportFrameProps {
  tab: keyof typeof TITLES;
  children: ReactNode;
}

/** The heading of the import pages, with the button that leads to the sources. */
export function ImportFrame({ tab, children }: ImportFrameProps): ReactNode {
  const t = useTranslations("imports");

  const sync = (
    <Button
      component={Link}
      href="/data"
      variant="default"
      leftSection={<IconDatabase size={16} />}
    >
      {t("sync")}
    </Button>
  );
  return (
    <TabFrame tab={tab} title={t(TITLES[tab])} description={t("description")} actions={sync}>
      {children}
    </TabFrame>
  );
}
