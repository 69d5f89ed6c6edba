import type { ReactNode } from "react";
import { TabFrame, type TabFrameProps } from "../../ui/tabs/tab-frame";
import classes from "./sheet.module.css";
import { useLightPrinting } from "./use-light-printing";

export const SHEET_ID = "report-sheet";

/** A page of the Reports section, which can be printed or saved as a picture without its controls. */
export function Sheet({ actions, ...frame }: TabFrameProps): ReactNode {
  useLightPrinting();
  return (
    <div id={SHEET_ID} className={classes.sheet}>
      <TabFrame
        {...frame}
        actions={actions && <div className={classes.screenOnly}>{actions}</div>}
      />
    </div>
  );
}
