import type { ReactNode } from "react";
import { SavedReportPage } from "@/components/insight/tgi/saved/report-page";

export default async function ReportPage({
  params,
}: {
  params: Promise<{ id: string }>;
}): Promise<ReactNode> {
  return <SavedReportPage id={(await params).id} />;
}
