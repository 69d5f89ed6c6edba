import type { ReactNode } from "react";
import { DeliveryPage } from "@/components/activation/deliveries/delivery-page";

export default async function DeliveryDetailsPage({
  params,
}: {
  params: Promise<{ id: string }>;
}): Promise<ReactNode> {
  return <DeliveryPage id={(await params).id} />;
}
