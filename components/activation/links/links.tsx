import { Button, Divider, Group } from "@mantine/core";
import { IconLink } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Format, Link } from "@/server/shared/packages";
import { Hint } from "../../ui/text";
import { useMayExport } from "../use-may-export";
import { LinkDialog, type LinkTarget } from "./link-dialog";
import { LinkRow } from "./link-row";

interface LinksProps {
  target: LinkTarget;
  format: Format;
  links: readonly Link[];
  /** Hides the button for a new link, while there is no file for one to serve. */
  closed?: boolean;
}

export function Links({ target, format, links, closed }: LinksProps): ReactNode {
  const t = useTranslations("links");
  const [creating, setCreating] = useState(false);
  const mayExport = useMayExport()(format);
  return (
    <>
      <Divider color="var(--line)" />
      {links.map((link) => (
        <LinkRow key={link.id} link={link} mayRevoke={mayExport} />
      ))}
      {!closed && (
        <Group gap="sm" wrap="nowrap">
          <Button
            size="xs"
            flex="none"
            variant="light"
            disabled={!mayExport}
            leftSection={<IconLink size={15} />}
            onClick={() => setCreating(true)}
          >
            {t("new")}
          </Button>
          <Hint>{t(mayExport ? `hint.${target.kind}` : "forbidden")}</Hint>
        </Group>
      )}
      {creating && (
        <LinkDialog target={target} preset={format.preset} onClose={() => setCreating(false)} />
      )}
    </>
  );
}
