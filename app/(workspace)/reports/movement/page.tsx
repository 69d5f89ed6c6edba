export { MovementPage as default } from "@/components/insight/movement/movement-page";
