import type { ReactNode } from "react";
import { EditorPage } from "@/components/library/canvas/editor-page";

export default function NewAudiencePage(): ReactNode {
  return <EditorPage />;
}
