export { TrendPage as default } from "@/components/analyses/trend-page";
