export { EventImportPage as default } from "@/components/ingest/events/import/import-page";
