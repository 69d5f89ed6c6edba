import type { ReactNode } from "react";
import { EditorPage } from "@/components/library/canvas/editor-page";

export default async function AudiencePage({
  params,
}: {
  params: Promise<{ id: string }>;
}): Promise<ReactNode> {
  return <EditorPage audience={(await params).id} />;
}
