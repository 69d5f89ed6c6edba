import { useQueryClient } from "@tanstack/react-query";

/**
 * Closes a dialog, and reads everything again if it has changed who is who. Doing that any sooner could take away
 * the row that holds the dialog, and its outcome with it.
 */
export function useClose(hasChanged: boolean, onClose: () => void): () => void {
  const queryClient = useQueryClient();
  return () => {
    onClose();
    if (hasChanged) queryClient.invalidateQueries();
  };
}
