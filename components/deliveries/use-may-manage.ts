import type { Delivery } from "@/server/shared/deliveries";
import { useMayExport } from "../packages/use-may-export";
import { useCan } from "../ui/visitor";

/** Changing, running or deleting a delivery takes every scope that making its outputs would. */
export function useMayManage({ outputs }: Pick<Delivery, "outputs">): boolean {
  const mayExport = useMayExport();
  return useCan()("packages:write") && outputs.every(mayExport);
}
