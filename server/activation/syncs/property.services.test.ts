import { expect, onTestFinished, test } from "vitest";
import { startDeployment } from "#testing/deployment";
import { checkSyncs } from "#testing/properties/syncs";
import { startMysqlReceiver } from "#testing/receivers/mysql";
import { startPostgresReceiver } from "#testing/receivers/postgres";
import { startS3Receiver } from "#testing/receivers/s3";
import { startSftpReceiver } from "#testing/receivers/sftp";
import { startTestServer } from "#testing/server";
import { useSmallBatches } from "#testing/syncs";
import { IS_THOROUGH } from "#testing/thorough";

test("from shards, files and tables end with exactly the audience", {
  timeout: 1_800_000,
}, async () => {
  useSmallBatches();
  const [deployment, ...receivers] = await Promise.all([
    startDeployment(),
    startS3Receiver(),
    startSftpReceiver(),
    startPostgresReceiver(),
    startMysqlReceiver(),
  ]);
  // Four users a bucket, so that a few dozen reach both shards.
  const server = await startTestServer({ env: { ...deployment.env, CORRAL_BUCKET_SHIFT: "2" } });
  onTestFinished(async () => {
    await server.close();
    await Promise.all([deployment.stop(), ...receivers.map((receiver) => receiver.close())]);
  });
  const [s3, sftp, postgres, mysql] = receivers;
  const addresses = { output: { preset: "csv", idType: "email" }, idsOf: ({ email }) => [email] };

  await checkSyncs(
    server,
    [
      { receiver: s3, ...addresses },
      { receiver: sftp, ...addresses, sendsChanges: true },
      { receiver: mysql, ...addresses },
      {
        receiver: postgres,
        output: { preset: "csv", moreIds: [{ idType: "email" }], columns: ["score"] },
        idsOf: ({ id }) => [id],
        async checkRecords(table, people) {
          const rows = await postgres.rows(`SELECT id, email, score::int FROM ${table}`);
          expect(
            new Set(rows.map(({ id, email, score }) => `${id} ${email ?? ""} ${score}`)),
          ).toEqual(new Set(people.map(({ id, email, score }) => `${id} ${email} ${score}`)));
        },
      },
    ],
    { steps: IS_THOROUGH ? 30 : 2, stream: 1902 },
  );
});
