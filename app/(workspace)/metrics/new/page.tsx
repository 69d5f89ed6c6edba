export { NewMetricPage as default } from "@/components/insight/metrics/editor/editor-page";
