export { FunnelPage as default } from "@/components/analyses/funnel-page";
