export { SettingsPage as default } from "@/components/admin/workspace/workspace-card";
