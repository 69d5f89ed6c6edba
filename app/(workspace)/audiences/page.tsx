export { AudiencesPage as default } from "@/components/audiences/audiences-page";
