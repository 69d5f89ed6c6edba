export { JoinPage as default } from "@/components/shell/auth/join-page";
