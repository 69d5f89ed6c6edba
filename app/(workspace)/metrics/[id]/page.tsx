import type { ReactNode } from "react";
import { MetricPage } from "@/components/insight/metrics/metric-page";

export default async function Page({
  params,
}: {
  params: Promise<{ id: string }>;
}): Promise<ReactNode> {
  return <MetricPage id={(await params).id} />;
}
