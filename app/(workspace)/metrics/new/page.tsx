export { NewMetricPage as default } from "@/components/metrics/editor/editor-page";
