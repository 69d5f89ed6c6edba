export { OverlapPage as default } from "@/components/insight/overlap/overlap-page";
