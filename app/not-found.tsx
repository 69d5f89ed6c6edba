export { NotFoundPage as default } from "@/components/shell/failure-pages";
