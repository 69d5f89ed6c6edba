export { RetentionPage as default } from "@/components/insight/event-analyses/retention-page";
