import { Divider } from "@mantine/core";
import { IconLink } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Format, Link } from "@/server/shared/packages";
import { ConsumerButton } from "../consumer-button";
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
        <ConsumerButton
          icon={IconLink}
          label={t("new")}
          hint={t(mayExport ? `hint.${target.kind}` : "forbidden")}
          disabled={!mayExport}
          onClick={() => setCreating(true)}
        />
      )}
      {creating && (
        <LinkDialog target={target} preset={format.preset} onClose={() => setCreating(false)} />
      )}
    </>
  );
}
