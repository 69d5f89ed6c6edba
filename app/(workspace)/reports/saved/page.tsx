export { SavedReportsPage as default } from "@/components/insight/tgi/saved/list-page";
