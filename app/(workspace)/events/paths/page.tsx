export { PathsPage as default } from "@/components/analyses/paths-page";
