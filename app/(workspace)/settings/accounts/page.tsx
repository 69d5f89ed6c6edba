export { AccountsPage as default } from "@/components/admin/accounts/accounts-page";
