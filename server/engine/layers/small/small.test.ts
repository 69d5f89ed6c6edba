import { afterAll, beforeAll } from "vitest";
import { describeSmallWrites } from "#testing/properties/small-writes";
import { openTestStores } from "#testing/stores";

let stores;

beforeAll(async () => {
  stores = await openTestStores({ bucketShift: 10 });
});
afterAll(() => stores.close());

describeSmallWrites(() => ({ writer: stores, reader: stores }));
