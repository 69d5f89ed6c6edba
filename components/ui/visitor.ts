import { createContext, type ReactNode, use } from "react";
import type { Visitor } from "@/server/shared/accounts";
import type { Scope } from "@/server/shared/scopes";

export const VisitorContext = createContext<Visitor>({ id: "", scopes: [] });

export const useVisitor = (): Visitor => use(VisitorContext);

/** Whether the account has a scope. This only tidies pages: the server decides. */
export function useCan(): (scope: Scope) => boolean {
  const { scopes } = useVisitor();
  return (scope) => scopes.includes(scope);
}

export function IfCan({ scope, children }: { scope: Scope; children: ReactNode }): ReactNode {
  return useCan()(scope) && children;
}
