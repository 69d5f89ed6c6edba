import { headers } from "next/headers";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { Shell } from "@/components/shell/shell";
import { VISITOR_HEADER } from "@/server/shared/accounts";

export default async function WorkspaceLayout({
  children,
}: {
  children: ReactNode;
}): Promise<ReactNode> {
  const visitor = (await headers()).get(VISITOR_HEADER) ?? redirect("/sign-in");
  return <Shell visitor={JSON.parse(visitor)}>{children}</Shell>;
}
