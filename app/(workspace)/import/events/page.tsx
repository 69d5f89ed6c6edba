export { EventImportPage as default } from "@/components/events/import/import-page";
