import { type MantineColorScheme, useMantineColorScheme } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { useRef } from "react";
import { flushSync } from "react-dom";

/** Paper is white, and charts take their colours from script, so a style sheet alone cannot switch them. */
export function useLightPrinting(): void {
  const { colorScheme, setColorScheme } = useMantineColorScheme();
  const onScreen = useRef<MantineColorScheme>(undefined);
  useWindowEvent("beforeprint", () => {
    onScreen.current ??= colorScheme;
    flushSync(() => setColorScheme("light"));
  });
  useWindowEvent("afterprint", () => {
    if (onScreen.current) setColorScheme(onScreen.current);
    onScreen.current = undefined;
  });
}
