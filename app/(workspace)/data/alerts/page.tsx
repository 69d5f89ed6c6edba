export { AlertsPage as default } from "@/components/admin/scheduler/alerts/alerts-page";
