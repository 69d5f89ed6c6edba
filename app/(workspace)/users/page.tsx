export { UsersPage as default } from "@/components/users/users-page";
