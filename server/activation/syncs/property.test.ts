import { expect, onTestFinished, test } from "vitest";
import { checkSyncs, digestOf } from "#testing/properties/syncs";
import { startGoogleReceiver } from "#testing/receivers/google";
import { startHttpReceiver } from "#testing/receivers/http";
import { startKlaviyoReceiver } from "#testing/receivers/klaviyo";
import { startMetaReceiver } from "#testing/receivers/meta";
import { startTencentReceiver } from "#testing/receivers/tencent";
import { startTestServer } from "#testing/server";
import { useSmallBatches } from "#testing/syncs";
import { IS_THOROUGH } from "#testing/thorough";

test("every platform ends with exactly the audience", { timeout: 1_800_000 }, async () => {
  useSmallBatches();
  const server = await startTestServer();
  const receivers = await Promise.all([
    startHttpReceiver(),
    startMetaReceiver(),
    startGoogleReceiver(),
    startKlaviyoReceiver(),
    startTencentReceiver(),
  ]);
  onTestFinished(async () => {
    await server.close();
    await Promise.all(receivers.map((receiver) => receiver.close()));
  });
  const [http, meta, google, klaviyo, tencent] = receivers;
  const both = { idType: "email", moreIds: [{ idType: "phone" }] };

  await checkSyncs(
    server,
    [
      {
        receiver: http,
        output: { preset: "csv", moreIds: [{ idType: "email" }], columns: ["score"] },
        idsOf: ({ id }) => [id],
        checkRecords(name, people) {
          const records = people.map(({ id, email, score }) => [
            id,
            { id, ids: { email: email ? [email] : [] }, tags: { score } },
          ]);
          expect(Object.fromEntries(http.records(name))).toEqual(Object.fromEntries(records));
        },
      },
      {
        receiver: meta,
        output: { preset: "meta", ...both },
        idsOf: ({ email, phone }) => [
          digestOf("sha256", email),
          digestOf("sha256", phone.slice(1)),
        ],
      },
      {
        receiver: google,
        output: { preset: "google", ...both },
        idsOf: ({ email, phone }) => [digestOf("sha256", email), digestOf("sha256", phone)],
      },
      {
        receiver: klaviyo,
        output: { preset: "klaviyo", idType: "email" },
        idsOf: ({ email }) => [email],
      },
      {
        receiver: tencent,
        output: { preset: "tencent", idType: "phone" },
        idsOf: ({ phone }) => [digestOf("md5", phone.slice(3))],
      },
    ],
    { steps: IS_THOROUGH ? 30 : 3, stream: 1901 },
  );
});
