export { JobsPage as default } from "@/components/admin/jobs/jobs-page";
