export { SetupPage as default } from "@/components/auth/setup-page";
