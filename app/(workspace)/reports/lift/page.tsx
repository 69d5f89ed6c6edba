export { LiftPage as default } from "@/components/insight/lift/lift-page";
