export { LookupImportPage as default } from "@/components/ingest/lookups/import-page";
