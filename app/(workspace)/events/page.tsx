export { DefinitionsPage as default } from "@/components/ingest/events/definitions-page";
