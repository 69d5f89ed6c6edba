import { useTranslations } from "next-intl";
import type { ComponentType, ReactNode } from "react";
import { type EventDefinitions, WithEvents } from "../../ingest/events/with-events";
import { TabFrame } from "../../ui/tabs/tab-frame";

interface AnalysisPageProps {
  name: "trend" | "topValues" | "funnel" | "paths" | "retention";
  analysis: ComponentType<EventDefinitions>;
}

/** An analysis under its tab. It is shown once there are events, since its form starts from them. */
export function AnalysisPage({ name, analysis: Content }: AnalysisPageProps): ReactNode {
  const t = useTranslations("eventAnalyses");
  return (
    <TabFrame
      tab={`events.${name}`}
      title={t(`titles.${name}`)}
      description={t(`descriptions.${name}`)}
    >
      <WithEvents>{(definitions) => <Content {...definitions} />}</WithEvents>
    </TabFrame>
  );
}
