import { Button } from "@mantine/core";
import { IconDatabase } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Link } from "../../ui/link";
import { TabFrame } from "../../ui/tabs/tab-frame";

interface ImportFrameProps {
  tab: "import.file" | "import.events";
  children: ReactNode;
}

/** The heading of both import pages, with the button that leads to the sources. */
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
    <TabFrame
      tab={tab}
      title={t(tab === "import.events" ? "eventsTitle" : "title")}
      description={t("description")}
      actions={sync}
    >
      {children}
    </TabFrame>
  );
}
