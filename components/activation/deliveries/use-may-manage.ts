import type { Delivery } from "@/server/shared/deliveries";
import { useCan } from "../../ui/visitor";
import { useMayExport } from "../use-may-export";

/** Changing, running or deleting a delivery takes every scope that making its outputs would. */
export function useMayManage({ outputs }: Pick<Delivery, "outputs">): boolean {
  const mayExport = useMayExport();
  return useCan()("packages:write") && outputs.every(mayExport);
}
