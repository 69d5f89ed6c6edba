// Random data and rules against a plain interpreter, for any arrangement of stores.
import { describe } from "vitest";
import type { Stores } from "#kernel/stores";
import type { Population } from "../population";
import { describeAggregates } from "./aggregates";
import { describeAnalyses } from "./analyses";
import { describeBehaviourTags } from "./behaviour-tags";
import { describeEventRules } from "./event-rules";
import { useEventWorkspace } from "./event-workspace";
import { describeHistory } from "./history";
import { describeIdentifiers } from "./identifiers";
import { describeLookupTables } from "./lookup-tables";
import { describeTags } from "./tags";
import { describeTraits } from "./traits";

/**
 * `writer` loads the data and `reader` answers the questions. They may be two instances of one workspace.
 * Each group of tests starts from the data that the one before it leaves.
 */
export function describeProperties(
  instances: () => { writer: Stores; reader: Stores },
  rulesPerEvaluator = 40,
) {
  const population: Population = new Map();
  describeTags(instances, population, rulesPerEvaluator);
  describeHistory(instances, population);

  describe("with events", () => {
    const workspace = useEventWorkspace(instances, population);
    describeEventRules(workspace);
    describeAnalyses(workspace);
    describeBehaviourTags(workspace);
    describeAggregates(workspace);
    describeLookupTables(workspace);
    describeTraits(workspace);
    describeIdentifiers(workspace);
  });
}
