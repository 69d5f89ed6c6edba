export { DeliveriesPage as default } from "@/components/activation/deliveries/deliveries-page";
