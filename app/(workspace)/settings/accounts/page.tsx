export { AccountsPage as default } from "@/components/accounts/accounts-page";
