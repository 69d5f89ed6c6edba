import { type UseMutationResult, useMutation } from "@tanstack/react-query";
import type { StartedSync } from "@/server/shared/syncs";
import { useNotice } from "../../../ui/use-notice";
import { useRefreshPackages } from "../../use-refresh";

/** A call that changes a sync, after which its page is read again. */
export function useSyncAction(
  call: () => Promise<StartedSync>,
): UseMutationResult<StartedSync, unknown, void> {
  const { showError, showWarning } = useNotice();
  return useMutation({
    mutationFn: call,
    onSuccess: ({ warnings }) => warnings.forEach(showWarning),
    onError: showError,
    onSettled: useRefreshPackages(),
  });
}
