export { JobsPage as default } from "@/components/jobs/jobs-page";
