import { type CSSVariablesResolver, createTheme } from "@mantine/core";

export const FONT_FAMILY =
  '"Inter Variable", system-ui, "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif';

export const theme = createTheme({
  fontFamily: FONT_FAMILY,
  primaryColor: "brand",
  primaryShade: { light: 7, dark: 7 },
  defaultRadius: "md",
  cursorType: "pointer",
  respectReducedMotion: true,
  black: "#1a1d27",
  radius: { md: "0.4375rem", lg: "0.625rem" },
  headings: {
    fontFamily: FONT_FAMILY,
    fontWeight: "600",
    sizes: {
      h1: { fontSize: "1.375rem" },
      h2: { fontSize: "1rem" },
      h3: { fontSize: "0.875rem" },
    },
  },
  colors: {
    // biome-ignore format: ten shades, lightest first
    brand: ["#f0f2ff", "#e0e4fe", "#c6cdfc", "#b4bdfb", "#97a3f8", "#7583f0", "#5666e6", "#4353d9", "#3743b8", "#2d3794"],
    // biome-ignore format: ten shades, lightest first
    dark: ["#e2e4ea", "#c3c6d0", "#a2a7b5", "#7b8191", "#383c48", "#2e323d", "#242730", "#1b1d24", "#15171c", "#0f1014"],
  },
  components: {
    Badge: { defaultProps: { variant: "light", radius: "sm", tt: "none", fw: 600 } },
    Card: { defaultProps: { withBorder: true, radius: "lg" } },
    Paper: { defaultProps: { radius: "lg" } },
    Menu: { defaultProps: { shadow: "md" } },
    Modal: { defaultProps: { centered: true }, styles: { title: { fontWeight: 600 } } },
    Tooltip: {
      defaultProps: {
        openDelay: 300,
        fz: "xs",
        events: { hover: true, focus: true, touch: false },
      },
    },
  },
});

/** Mantine's own greys, reds, greens and yellows fall short of WCAG AA as text or under white text. */
export const resolveCssVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    "--mantine-color-dimmed": "#5c6373",
    "--mantine-color-placeholder": "#6b7280",
    "--mantine-color-error": "#b42318",
    "--mantine-color-default-border": "#dcdfe6",
    "--mantine-color-red-text": "#b42318",
    "--mantine-color-red-light-color": "#a31d13",
    "--mantine-color-red-filled": "#c92a2a",
    "--mantine-color-red-filled-hover": "#b42318",
    "--mantine-color-green-text": "#166534",
    "--mantine-color-green-light-color": "#166534",
    "--mantine-color-teal-text": "#0a6650",
    "--mantine-color-teal-light-color": "#0a6650",
    "--mantine-color-yellow-text": "#854d0e",
    "--mantine-color-yellow-light-color": "#854d0e",
    "--mantine-color-orange-text": "#9a3412",
    "--mantine-color-orange-light-color": "#9a3412",
  },
  dark: {
    "--mantine-color-brand-light": "#2f3560",
    "--mantine-color-brand-light-hover": "#383f73",
    "--mantine-color-brand-light-color": "#c6cdfc",
    "--mantine-color-red-light-color": "#ffc9c9",
    "--mantine-color-placeholder": "#9096a5",
    "--mantine-color-error": "#ff9a92",
    "--mantine-color-red-filled": "#c92a2a",
    "--mantine-color-red-filled-hover": "#b42318",
  },
});
