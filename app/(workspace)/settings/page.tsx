export { SettingsPage as default } from "@/components/admin/workspace/settings-page";
