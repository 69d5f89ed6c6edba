export { PrioritiesPage as default } from "@/components/library/priorities/priorities-page";
