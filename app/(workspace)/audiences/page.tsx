export { AudiencesPage as default } from "@/components/library/audiences/audiences-page";
