export { QualityPage as default } from "@/components/ingest/quality/quality-page";
