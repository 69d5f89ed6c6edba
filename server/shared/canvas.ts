import type { Notice } from "./notices";

/** What counts depend on. They are out of date once either number has risen. */
export interface DataState {
  revision: number;
  /** In the workspace's time zone, for relative dates. */
  day: number;
}

/** What the server knows about the nodes of one graph, by node ID. */
export interface GraphCounts {
  /** A node is missing here when it, or a node that it depends on, has a problem. */
  counts: Record<string, number>;
  problems: Record<string, Notice>;
  warnings: Notice[];
  state: DataState;
  everyone: number;
}

export interface WaterfallStep {
  /** The node that narrows the audience here. Far down a long rule, a step stands for several. */
  nodeIds: string[];
  excluded: boolean;
  /** Users left after this step and all before it. */
  remaining: number;
}

export interface Waterfall {
  everyone: number;
  steps: WaterfallStep[];
}
