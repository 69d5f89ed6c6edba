import { Button, Menu } from "@mantine/core";
import { IconChevronDown, IconDownload } from "@tabler/icons-react";
import { useLocale, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ChoiceField } from "@/components/ui/choice-field";
import type { Base } from "@/server/shared/reports";
import { useNotice } from "../../ui/use-notice";
import { downloadPicture } from "../sheet/picture";
import { exportAddress, type Source } from "./report/source";
import { useChoices } from "./report/use-choices";

export function BaseSwitch({ base }: { base: Base }): ReactNode {
  const t = useTranslations("tgi");
  const [, choose] = useChoices();
  return (
    <ChoiceField
      label={t("base")}
      options={["holders", "members"]}
      nameOf={t}
      value={base}
      onChange={(next) => choose({ base: next })}
    />
  );
}

export function ExportMenu({ source, name }: { source: Source; name: string }): ReactNode {
  const t = useTranslations("tgi.export");
  const locale = useLocale();
  const { showError } = useNotice();
  const [choices] = useChoices();
  const against = source.savedId && choices.against;
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <Button
          variant="default"
          leftSection={<IconDownload size={16} />}
          rightSection={<IconChevronDown size={14} />}
        >
          {t("button")}
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {(["xlsx", "csv"] as const).map((format) => (
          <Menu.Item
            key={format}
            component="a"
            href={exportAddress(source, { format, locale, against })}
            download
          >
            {t(format)}
          </Menu.Item>
        ))}
        <Menu.Item onClick={() => downloadPicture(name).catch(showError)}>{t("png")}</Menu.Item>
        {/* Printing waits for the menu to close, or the menu would be printed too. */}
        <Menu.Item onClick={() => setTimeout(window.print, 300)}>{t("print")}</Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
