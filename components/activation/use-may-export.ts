import { type Format, scopesToExport } from "@/server/shared/packages";
import { useCan } from "../ui/visitor";

export function useMayExport(): (format: Format) => boolean {
  const can = useCan();
  return (format) => scopesToExport(format).every(can);
}
