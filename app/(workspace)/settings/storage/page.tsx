export { StoragePage as default } from "@/components/operations/storage-page";
