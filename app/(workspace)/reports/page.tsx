export { ReportsPage as default } from "@/components/reports/reports-page";
