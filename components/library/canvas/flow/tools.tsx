import { Divider, Kbd, Table } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import {
  IconArrowBackUp,
  IconArrowForwardUp,
  IconFocusCentered,
  IconKeyboard,
  IconMinus,
  IconPlus,
  IconSitemap,
} from "@tabler/icons-react";
import { useReactFlow } from "@xyflow/react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Dialog } from "../../../ui/dialog";
import { Tool } from "../../../ui/tool";
import type { History } from "../graph/history";
import { tidy } from "../graph/layout";
import { useActions } from "../state/editor-state";
import { SHORTCUTS } from "../state/use-shortcuts";
import classes from "./overlays.module.css";
import type { Camera } from "./use-camera";

export function Tools({ history, camera }: { history: History; camera: Camera }): ReactNode {
  const t = useTranslations("canvas.tools");
  const { dispatch, edit } = useActions();
  const { zoomIn, zoomOut } = useReactFlow();
  const [showsShortcuts, shortcuts] = useDisclosure();

  function tidyUp(): void {
    const tidied = tidy(history.drawing);
    edit(() => tidied);
    camera.fit(tidied);
  }

  return (
    <div className={classes.tools}>
      <Tool
        label={t("undo")}
        icon={IconArrowBackUp}
        disabled={history.past.length === 0}
        onClick={() => dispatch({ type: "undo" })}
      />
      <Tool
        label={t("redo")}
        icon={IconArrowForwardUp}
        disabled={history.future.length === 0}
        onClick={() => dispatch({ type: "redo" })}
      />
      <Divider orientation="vertical" m={4} />
      <Tool label={t("tidy")} icon={IconSitemap} onClick={tidyUp} />
      <Tool label={t("fit")} icon={IconFocusCentered} onClick={() => camera.fit(history.drawing)} />
      <Tool label={t("zoomOut")} icon={IconMinus} onClick={() => zoomOut()} />
      <Tool label={t("zoomIn")} icon={IconPlus} onClick={() => zoomIn()} />
      <Divider orientation="vertical" m={4} />
      <Tool label={t("shortcuts")} icon={IconKeyboard} onClick={shortcuts.open} />
      <Dialog opened={showsShortcuts} onClose={shortcuts.close} title={t("shortcuts")}>
        <Table verticalSpacing={5}>
          <Table.Tbody>
            {SHORTCUTS.map(([action, keys]) => (
              <Table.Tr key={action}>
                <Table.Td>{t(action)}</Table.Td>
                <Table.Td ta="right">
                  <Kbd size="xs">{keys}</Kbd>
                </Table.Td>
              </Table.Tr>
            ))}
          </Table.Tbody>
        </Table>
      </Dialog>
    </div>
  );
}
