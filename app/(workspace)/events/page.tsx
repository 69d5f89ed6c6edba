export { CataloguePage as default } from "@/components/events/catalogue-page";
