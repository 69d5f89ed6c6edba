import { withTwoInstances } from "#testing/deployment";
import { testIdentity } from "#testing/properties/identity";
import { IS_THOROUGH } from "#testing/thorough";

const instances = withTwoInstances();

testIdentity(instances, IS_THOROUGH ? 4 : 1);
