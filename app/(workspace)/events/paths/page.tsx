export { PathsPage as default } from "@/components/insight/event-analyses/paths-page";
