export { MetricsPage as default } from "@/components/insight/metrics/metrics-page";
