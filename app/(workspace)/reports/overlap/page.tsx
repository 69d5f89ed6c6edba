export { OverlapPage as default } from "@/components/overlap/overlap-page";
