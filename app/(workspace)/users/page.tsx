export { UsersPage as default } from "@/components/library/users/users-page";
