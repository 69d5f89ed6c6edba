import { useRouter } from "next/navigation";
import { useState } from "react";
import type { StartedSync } from "@/server/shared/syncs";
import { syncHref } from "../parts/use-syncs";

/** Leads to a sync's page. `isOpening` keeps a button busy until then, so that nothing is sent twice. */
export function useOpenSync(): { isOpening: boolean; open(started: StartedSync): void } {
  const router = useRouter();
  const [isOpening, setIsOpening] = useState(false);
  return {
    isOpening,
    open({ id }) {
      setIsOpening(true);
      router.push(syncHref(id));
    },
  };
}
