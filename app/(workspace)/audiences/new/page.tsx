import type { ReactNode } from "react";
import { EditorPage } from "@/components/canvas/editor-page";

export default function NewAudiencePage(): ReactNode {
  return <EditorPage />;
}
