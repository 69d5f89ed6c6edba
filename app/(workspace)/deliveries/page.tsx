export { DeliveriesPage as default } from "@/components/deliveries/deliveries-page";
