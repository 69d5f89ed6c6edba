export { RfmPage as default } from "@/components/insight/rfm/rfm-page";
