export { AuditPage as default } from "@/components/admin/audit/audit-page";
