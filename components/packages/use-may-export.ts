import { useCan } from "../ui/visitor";

/** Raw identifiers take a scope of their own. User IDs and hashes do not. */
export function useMayExport(): (contents: { idType: string; hash: string | null }) => boolean {
  const can = useCan();
  return ({ idType, hash }) =>
    can("packages:write") && (idType === "user" || hash !== null || can("identifiers:export"));
}
