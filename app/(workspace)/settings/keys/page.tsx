export { KeysPage as default } from "@/components/admin/accounts/keys/keys-page";
