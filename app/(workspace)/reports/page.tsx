export { TgiPage as default } from "@/components/insight/tgi/tgi-page";
