export { PackagesPage as default } from "@/components/packages/packages-page";
