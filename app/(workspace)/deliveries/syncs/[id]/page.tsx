import type { ReactNode } from "react";
import { SyncPage } from "@/components/activation/syncs/page/sync-page";

export default async function SyncDetailsPage({
  params,
}: {
  params: Promise<{ id: string }>;
}): Promise<ReactNode> {
  return <SyncPage id={(await params).id} />;
}
