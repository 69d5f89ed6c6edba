export { IdentityPage as default } from "@/components/library/identity/identity-page";
