import { withTwoInstances } from "#testing/deployment";
import { describeProperties } from "#testing/properties/all";
import { describeSmallWrites } from "#testing/properties/small-writes";
import { IS_THOROUGH } from "#testing/thorough";

const instances = withTwoInstances();

describeProperties(instances, IS_THOROUGH ? 40 : 16);
describeSmallWrites(instances);
