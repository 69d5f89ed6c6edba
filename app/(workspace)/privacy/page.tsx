export { PrivacyPage as default } from "@/components/admin/privacy/privacy-page";
