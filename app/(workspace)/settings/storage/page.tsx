export { StoragePage as default } from "@/components/admin/operations/storage-page";
