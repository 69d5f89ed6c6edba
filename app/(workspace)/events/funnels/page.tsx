export { FunnelPage as default } from "@/components/insight/event-analyses/funnel-page";
