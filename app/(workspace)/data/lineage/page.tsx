export { LineagePage as default } from "@/components/lineage/lineage-page";
