import type { ReactNode } from "react";
import { ModelPage } from "@/components/insight/lookalikes/model-page";

export default async function Page({
  params,
}: {
  params: Promise<{ id: string }>;
}): Promise<ReactNode> {
  return <ModelPage id={(await params).id} />;
}
