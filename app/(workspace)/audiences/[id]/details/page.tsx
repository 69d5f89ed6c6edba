import type { ReactNode } from "react";
import { DetailsPage } from "@/components/library/audiences/details/details-page";

export default async function AudienceDetailsPage({
  params,
}: {
  params: Promise<{ id: string }>;
}): Promise<ReactNode> {
  return <DetailsPage audience={(await params).id} />;
}
