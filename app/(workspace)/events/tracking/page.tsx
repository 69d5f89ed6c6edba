export { TrackingPage as default } from "@/components/events/tracking-page";
