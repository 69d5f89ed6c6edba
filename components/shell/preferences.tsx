import { ActionIcon, Menu, useMantineColorScheme } from "@mantine/core";
import { IconCheck, IconLanguage, IconSunMoon } from "@tabler/icons-react";
import { useRouter } from "next/navigation";
import { useLocale, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { LOCALE_COOKIE, LOCALE_NAMES, LOCALES, type Locale } from "../ui/locale";

const YEAR_SECONDS = 365 * 24 * 60 * 60;

interface ChoiceMenuProps<Value> {
  label: string;
  icon: ReactNode;
  choices: { value: Value; label: string }[];
  chosen: Value;
  onChoose(value: Value): void;
}

function ChoiceMenu<Value extends string>(props: ChoiceMenuProps<Value>): ReactNode {
  return (
    <Menu position="bottom-end" width={160}>
      <Menu.Target>
        <ActionIcon variant="subtle" color="gray" size="lg" aria-label={props.label}>
          {props.icon}
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        {props.choices.map(({ value, label }) => (
          <Menu.Item
            key={value}
            aria-current={value === props.chosen}
            rightSection={value === props.chosen && <IconCheck size={14} />}
            onClick={() => props.onChoose(value)}
          >
            {label}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}

/** The language and colour-scheme switches. */
export function Preferences(): ReactNode {
  const t = useTranslations("shell");
  const locale = useLocale();
  const router = useRouter();
  const { colorScheme, setColorScheme } = useMantineColorScheme();

  function switchLocale(next: Locale): void {
    // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API is missing on plain HTTP
    document.cookie = `${LOCALE_COOKIE}=${next}; path=/; max-age=${YEAR_SECONDS}; samesite=lax`;
    router.refresh();
  }

  return (
    <>
      <ChoiceMenu
        label={t("language")}
        icon={<IconLanguage size={18} stroke={1.7} />}
        choices={LOCALES.map((value) => ({ value, label: LOCALE_NAMES[value] }))}
        chosen={locale}
        onChoose={switchLocale}
      />
      <ChoiceMenu
        label={t("colorScheme")}
        icon={<IconSunMoon size={18} stroke={1.7} />}
        choices={(["light", "dark", "auto"] as const).map((value) => ({
          value,
          label: t(`colorSchemes.${value}`),
        }))}
        chosen={colorScheme}
        onChoose={setColorScheme}
      />
    </>
  );
}
