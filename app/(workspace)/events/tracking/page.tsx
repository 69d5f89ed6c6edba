export { TrackingPage as default } from "@/components/ingest/events/tracking-page";
