export { DestinationsPage as default } from "@/components/activation/syncs/destinations-page";
