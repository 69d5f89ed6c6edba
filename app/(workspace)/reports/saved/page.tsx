export { SavedReportsPage as default } from "@/components/reports/saved/list-page";
