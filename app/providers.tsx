"use client";

import { MantineProvider } from "@mantine/core";
import { Notifications } from "@mantine/notifications";
import { QueryClientProvider } from "@tanstack/react-query";
import { NextIntlClientProvider } from "next-intl";
import { type ReactNode, useState } from "react";
import { messages } from "@/components/shell/i18n/messages";
import type { Locale } from "@/components/ui/locale";
import { resolveCssVariables, theme } from "@/components/ui/theme";
import { createApiClient, createQueryClient, TRPCProvider } from "@/components/ui/trpc";

interface ProvidersProps {
  locale: Locale;
  children: ReactNode;
}

/** The messages come in a script, which a browser keeps, rather than with every page. */
export function Providers({ locale, children }: ProvidersProps): ReactNode {
  const [queryClient] = useState(createQueryClient);
  const [apiClient] = useState(createApiClient);
  return (
    // Times are written by `useFormat` in the reader's zone; next-intl only insists on having one.
    <NextIntlClientProvider locale={locale} messages={messages[locale]} timeZone="UTC">
      <MantineProvider
        theme={theme}
        cssVariablesResolver={resolveCssVariables}
        defaultColorScheme="auto"
      >
        <QueryClientProvider client={queryClient}>
          <TRPCProvider trpcClient={apiClient} queryClient={queryClient}>
            <Notifications position="bottom-center" limit={3} />
            {children}
          </TRPCProvider>
        </QueryClientProvider>
      </MantineProvider>
    </NextIntlClientProvider>
  );
}
