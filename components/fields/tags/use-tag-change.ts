import { useQueryClient } from "@tanstack/react-query";
import { noticeOf } from "../../ui/use-notice";

/** Options for a mutation. A change to a tag can move any count, so everything is read again. */
export function useTagChange(then?: () => void): { onSuccess(): Promise<void> } {
  const queryClient = useQueryClient();
  return { onSuccess: () => queryClient.invalidateQueries().then(then) };
}

export function needsConfirmation(error: unknown): boolean {
  return noticeOf(error)?.code === "tag.needsConfirmation";
}
