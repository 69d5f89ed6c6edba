export { JoinPage as default } from "@/components/auth/join-page";
