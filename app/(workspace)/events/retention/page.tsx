export { RetentionPage as default } from "@/components/analyses/retention-page";
