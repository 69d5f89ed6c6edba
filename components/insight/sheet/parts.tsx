import { Box, Card, ColorSwatch, Group, Title } from "@mantine/core";
import { IconPhotoDown } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useRef } from "react";
import { Tool } from "@/components/ui/tool";
import { Hint } from "../../ui/text";
import { useNotice } from "../../ui/use-notice";
import { downloadPicture } from "./picture";
import classes from "./sheet.module.css";

interface SectionProps {
  id?: string;
  title: string;
  note?: ReactNode;
  controls?: ReactNode;
  children: ReactNode;
}

export function Section({ id, title, note, controls, children }: SectionProps): ReactNode {
  const t = useTranslations("sheet");
  const { showError } = useNotice();
  const card = useRef<HTMLElement>(null);
  return (
    <Card component="section" ref={card} id={id} aria-label={title} style={{ scrollMarginTop: 64 }}>
      <Group justify="space-between" align="flex-start" mb="sm" className={classes.heading}>
        <Box flex={1} miw={200}>
          <Title order={2}>{title}</Title>
          <Hint>{note}</Hint>
        </Box>
        <Group gap="xs" className={classes.screenOnly}>
          {controls}
          <Tool
            label={t("sectionPicture")}
            icon={IconPhotoDown}
            onClick={() => downloadPicture(title, card.current).catch(showError)}
          />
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
