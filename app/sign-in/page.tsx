export { SignInPage as default } from "@/components/shell/auth/sign-in-page";
