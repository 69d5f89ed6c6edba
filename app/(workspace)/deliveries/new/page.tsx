export { NewDeliveryPage as default } from "@/components/deliveries/new-delivery-page";
