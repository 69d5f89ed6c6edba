import {
  ActionIcon,
  Box,
  Card,
  ColorSwatch,
  Group,
  Select,
  Text,
  Title,
  Tooltip,
  UnstyledButton,
} from "@mantine/core";
import { IconPhotoDown } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import { type ComponentProps, type ReactNode, useRef } from "react";
import type { TgiValue } from "@/server/shared/reports";
import { useNotice } from "../../../ui/use-notice";
import { downloadPicture } from "../../sheet/picture";
import classes from "../../sheet/sheet.module.css";
import { useReport } from "./report-context";
import { useChoices } from "./use-choices";

interface SectionProps {
  id?: string;
  title: string;
  note?: ReactNode;
  controls?: ReactNode;
  children: ReactNode;
}

export function Section({ id, title, note, controls, children }: SectionProps): ReactNode {
  const t = useTranslations("reports");
  const { showError } = useNotice();
  const card = useRef<HTMLElement>(null);
  return (
    <Card component="section" ref={card} id={id} aria-label={title} style={{ scrollMarginTop: 64 }}>
      <Group justify="space-between" align="flex-start" mb="sm" className={classes.heading}>
        <Box flex={1} miw={200}>
          <Title order={2}>{title}</Title>
          <Text size="xs" c="dimmed">
            {note}
          </Text>
        </Box>
        <Group gap="xs" className={classes.screenOnly}>
          {controls}
          <Tooltip label={t("sectionPicture")}>
            <ActionIcon
              variant="subtle"
              color="gray"
              aria-label={t("sectionPicture")}
              onClick={() => downloadPicture(title, card.current).catch(showError)}
            >
              <IconPhotoDown size={16} />
            </ActionIcon>
          </Tooltip>
        </Group>
      </Group>
      {children}
    </Card>
  );
}

export function Figure({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <Box component="figure" m={0} miw={0}>
      <Title order={3} mb={6}>
        {title}
      </Title>
      {children}
    </Box>
  );
}

/** A table that may be wider than the page, and can then be scrolled from the keyboard. */
export function Scroller({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <Box role="group" tabIndex={0} aria-label={label} className={classes.scroller}>
      {children}
    </Box>
  );
}

export function Swatch({ colour }: { colour: string }): ReactNode {
  return (
    <ColorSwatch
      component="span"
      color={colour}
      size={10}
      radius={2}
      withShadow={false}
      display="inline-block"
      mr={6}
    />
  );
}

/** Opens the menu of what can be done with the values. */
export function PickButton({
  values,
  ...props
}: { values: TgiValue[] } & ComponentProps<"button">): ReactNode {
  const { pick } = useReport();
  return (
    <UnstyledButton
      aria-haspopup="menu"
      onClick={({ currentTarget, clientX, detail }) => {
        const { left, bottom } = currentTarget.getBoundingClientRect();
        // A click from the keyboard has no place of its own.
        const x = detail === 0 ? left : clientX;
        // A menu that hangs from a point outside the window is not shown.
        pick({ values, x, y: Math.min(bottom, window.innerHeight - 1) });
      }}
      {...props}
    />
  );
}

export function ValueButton({ value, withTag }: { value: TgiValue; withTag?: boolean }): ReactNode {
  const { labels } = useReport();
  return (
    <PickButton values={[value]} className={classes.value} title={labels.trait(value)}>
      {withTag && (
        <Text span inherit c="dimmed">
          {labels.tag(value.tag)}{" "}
        </Text>
      )}
      {labels.value(value)}
    </PickButton>
  );
}

export function FocusSelect(): ReactNode {
  const t = useTranslations("reports");
  const { report, focus } = useReport();
  const [, choose] = useChoices();
  const candidates = report.audiences.filter(({ count }) => count > 0);
  return (
    candidates.length > 1 && (
      <Select
        size="xs"
        w={220}
        allowDeselect={false}
        aria-label={t("audienceShown")}
        data={candidates.map(({ id, name }) => ({ value: id, label: name }))}
        value={focus.id}
        onChange={(id) => choose({ focus: id ?? undefined })}
      />
    )
  );
}

interface TagSelectProps {
  label: string;
  value: string | undefined;
  except?: string | undefined;
  onChange(key: string | undefined): void;
}

export function TagSelect({ label, value, except, onChange }: TagSelectProps): ReactNode {
  const { report, labels } = useReport();
  const keys = new Set([...report.tags.map(({ key }) => key), ...(value ? [value] : [])]);
  return (
    <Select
      size="xs"
      w={200}
      searchable
      allowDeselect={false}
      aria-label={label}
      placeholder={label}
      data={[...keys]
        .filter((key) => key !== except)
        .map((key) => ({ value: key, label: labels.tag(key) }))}
      value={value ?? null}
      onChange={(key) => onChange(key ?? undefined)}
    />
  );
}
