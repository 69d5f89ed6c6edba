export { PresetsPage as default } from "@/components/presets/presets-page";
