import { afterAll, beforeAll } from "vitest";
import { describeProperties } from "#testing/properties/all";
import { openTestStores } from "#testing/stores";

let stores;

beforeAll(async () => {
  // 128 users a bucket, so that the population fills twelve.
  stores = await openTestStores({ bucketShift: 7 });
});
afterAll(() => stores.close());

describeProperties(() => ({ writer: stores, reader: stores }));
