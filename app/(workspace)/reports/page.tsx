export { ReportsPage as default } from "@/components/insight/tgi/tgi-page";
