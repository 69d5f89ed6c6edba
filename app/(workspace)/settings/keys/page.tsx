export { KeysPage as default } from "@/components/settings/settings-page";
