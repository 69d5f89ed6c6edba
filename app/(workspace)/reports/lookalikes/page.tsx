export { LookalikesPage as default } from "@/components/lookalikes/lookalikes-page";
