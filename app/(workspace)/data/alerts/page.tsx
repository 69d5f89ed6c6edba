export { AlertsPage as default } from "@/components/alerts/alerts-page";
