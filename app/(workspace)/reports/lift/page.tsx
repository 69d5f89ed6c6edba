export { LiftPage as default } from "@/components/lift/lift-page";
