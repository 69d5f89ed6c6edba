import { afterAll, beforeAll } from "vitest";
import { testIdentity } from "#testing/properties/identity";
import { openTestStores } from "#testing/stores";
import { IS_THOROUGH } from "#testing/thorough";

let stores;

beforeAll(async () => {
  stores = await openTestStores({ bucketShift: 7 });
});
afterAll(() => stores.close());

testIdentity(() => ({ writer: stores, reader: stores }), IS_THOROUGH ? 8 : 2);
