import { createContext, use } from "react";
import type { TgiReport, TgiValue } from "@/server/shared/reports";
import type { Source } from "./source";
import type { Labels } from "./use-labels";

/** One value, or a cross-tab's two, clicked at a place in the window. */
export interface Picked {
  values: TgiValue[];
  x: number;
  y: number;
}

export interface ShownReport {
  source: Source;
  /** The findings across all tags. */
  report: TgiReport;
  labels: Labels;
  /** The audience of the sections that show one at a time. */
  focus: TgiReport["audiences"][number];
  colourOf(audienceId: string): string;
  pick(picked: Picked): void;
}

export const ReportContext = createContext<ShownReport | undefined>(undefined);

export function useReport(): ShownReport {
  const shown = use(ReportContext);
  if (!shown) throw new Error("A section of a report was rendered outside one");
  return shown;
}
