export { ImportPage as default } from "@/components/imports/import-page";
