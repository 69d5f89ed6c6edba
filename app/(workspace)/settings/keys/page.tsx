export { KeysPage as default } from "@/components/admin/workspace/settings-page";
