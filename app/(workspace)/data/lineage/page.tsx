export { LineagePage as default } from "@/components/admin/scheduler/lineage/lineage-page";
