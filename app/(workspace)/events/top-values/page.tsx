export { TopValuesPage as default } from "@/components/insight/event-analyses/top-values-page";
