export { TagsPage as default } from "@/components/tags/tags-page";
