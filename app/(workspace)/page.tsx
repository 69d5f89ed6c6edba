export { HomePage as default } from "@/components/shell/home/home-page";
