export { TopValuesPage as default } from "@/components/analyses/top-values-page";
