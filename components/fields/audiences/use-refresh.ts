import { useRefresh } from "@/components/ui/use-refresh";

/** Returns a function that reloads the audiences. It does not wait for them, since counts may be slow. */
export function useRefreshAudiences(): () => void {
  const refresh = useRefresh("audiences");
  return () => void refresh();
}
