export { PackagesPage as default } from "@/components/activation/packages/packages-page";
