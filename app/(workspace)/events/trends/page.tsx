export { TrendPage as default } from "@/components/insight/event-analyses/trend-page";
