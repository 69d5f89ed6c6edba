import { Drawer, type DrawerProps, Modal, type ModalProps } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";

/** A modal with a labelled close button. Without `opened`, it is open while it is rendered. */
export function Dialog(props: Omit<ModalProps, "opened"> & { opened?: boolean }): ReactNode {
  const t = useTranslations("ui");
  return <Modal opened closeButtonProps={{ "aria-label": t("close") }} {...props} />;
}

/** A drawer on the right, which is open while it is rendered. */
export function SideDrawer(props: Omit<DrawerProps, "opened">): ReactNode {
  const t = useTranslations("ui");
  return (
    <Drawer opened position="right" closeButtonProps={{ "aria-label": t("close") }} {...props} />
  );
}

/** A drawer about one item of a list, with its name as a heading and the list still readable behind. */
export function DetailsDrawer(props: Omit<DrawerProps, "opened">): ReactNode {
  return (
    <SideDrawer
      padding="lg"
      overlayProps={{ backgroundOpacity: 0.25 }}
      styles={{ title: { fontSize: 18, fontWeight: 600, overflowWrap: "anywhere" } }}
      {...props}
    />
  );
}
