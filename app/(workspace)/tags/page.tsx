export { TagsPage as default } from "@/components/library/tags/tags-page";
