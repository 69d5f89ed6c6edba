import { type UseMutationResult, useMutation } from "@tanstack/react-query";
import { saveFile } from "../../../ui/save-file";
import { useTRPCClient } from "../../../ui/trpc";

/** Saves all that is held on a user as a JSON file. Each export is audited, so none is cached. */
export function useUserExport(): UseMutationResult<void, Error, string> {
  const client = useTRPCClient();
  return useMutation({
    async mutationFn(id: string) {
      const held = await client.privacy.exportUser.query({ id });
      const file = new Blob([JSON.stringify(held, null, 2)], { type: "application/json" });
      saveFile(`user-${id.replace(/[^\p{L}\p{N}_-]+/gu, "_").slice(0, 60)}.json`, file);
    },
    gcTime: 0,
  });
}
