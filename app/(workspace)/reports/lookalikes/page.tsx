export { LookalikesPage as default } from "@/components/insight/lookalikes/lookalikes-page";
