export { WebhooksPage as default } from "@/components/admin/webhooks/webhooks-page";
