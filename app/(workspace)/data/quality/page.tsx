export { QualityPage as default } from "@/components/quality/quality-page";
