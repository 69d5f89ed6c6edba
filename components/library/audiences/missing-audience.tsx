import { Button } from "@mantine/core";
import { IconMapOff } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Link } from "../../ui/link";
import { EmptyState } from "../../ui/states";

export function MissingAudience(): ReactNode {
  const t = useTranslations("audiences.missing");
  return (
    <EmptyState wholePage icon={<IconMapOff />} title={t("title")} description={t("description")}>
      <Button component={Link} href="/audiences">
        {t("back")}
      </Button>
    </EmptyState>
  );
}
