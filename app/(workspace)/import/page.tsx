export { ImportPage as default } from "@/components/ingest/imports/import-page";
