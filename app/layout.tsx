import "@fontsource-variable/inter/wght.css";
import "@mantine/core/styles.css";
import "@mantine/notifications/styles.css";
import "@/components/shell/global.css";
import { ColorSchemeScript, mantineHtmlProps } from "@mantine/core";
import type { Metadata } from "next";
import { cookies, headers } from "next/headers";
import type { ReactNode } from "react";
import { chooseLocale, LOCALE_COOKIE } from "@/components/ui/locale";
import { NONCE_HEADER } from "@/server/shared/operations";
import { Providers } from "./providers";

export const metadata: Metadata = { icons: "/icon.svg" };

export default async function RootLayout({
  children,
}: {
  children: ReactNode;
}): Promise<ReactNode> {
  const requestHeaders = await headers();
  const locale = chooseLocale(
    (await cookies()).get(LOCALE_COOKIE)?.value,
    requestHeaders.get("accept-language"),
  );
  const nonce = requestHeaders.get(NONCE_HEADER) ?? undefined;
  return (
    <html lang={locale} {...mantineHtmlProps}>
      <head>
        <ColorSchemeScript defaultColorScheme="auto" nonce={nonce} />
        {/* Zod would try `eval`, which the policy reports. No module is sure to load before all schemas. */}
        <script nonce={nonce}>{"__zod_globalConfig = { jitless: true }"}</script>
      </head>
      <body>
        <Providers locale={locale}>{children}</Providers>
      </body>
    </html>
  );
}
