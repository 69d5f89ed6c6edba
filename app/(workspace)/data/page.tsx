export { SourcesPage as default } from "@/components/ingest/sources/sources-page";
