export { ConnectionsPage as default } from "@/components/ingest/connections/connections-page";
