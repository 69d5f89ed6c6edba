export { NewDeliveryPage as default } from "@/components/activation/deliveries/new-delivery-page";
