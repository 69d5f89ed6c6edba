export { PresetsPage as default } from "@/components/activation/presets/presets-page";
