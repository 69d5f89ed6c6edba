export { ConnectionsPage as default } from "@/components/connections/connections-page";
