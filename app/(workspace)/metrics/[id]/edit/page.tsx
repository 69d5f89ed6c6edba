import type { ReactNode } from "react";
import { EditMetricPage } from "@/components/insight/metrics/editor/editor-page";

export default async function Page({
  params,
}: {
  params: Promise<{ id: string }>;
}): Promise<ReactNode> {
  return <EditMetricPage id={(await params).id} />;
}
