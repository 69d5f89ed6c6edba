export { SetupPage as default } from "@/components/shell/auth/setup-page";
