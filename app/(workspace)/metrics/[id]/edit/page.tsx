import type { ReactNode } from "react";
import { EditMetricPage } from "@/components/metrics/editor/editor-page";

export default async function Page({
  params,
}: {
  params: Promise<{ id: string }>;
}): Promise<ReactNode> {
  return <EditMetricPage id={(await params).id} />;
}
