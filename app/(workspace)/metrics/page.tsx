export { MetricsPage as default } from "@/components/metrics/metrics-page";
