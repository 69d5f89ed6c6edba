export { CataloguePage as default } from "@/components/ingest/events/definitions-page";
