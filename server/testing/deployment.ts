import { afterAll, beforeAll } from "vitest";
import { startCluster } from "./services/clickhouse";
import { startPostgres } from "./services/postgres";
import { startS3 } from "./services/s3";
import { openTestStores } from "./stores";

type Deployment = Awaited<ReturnType<typeof startDeployment>>;
type Instance = Awaited<ReturnType<typeof openTestStores>>;

/** Two shards, PostgreSQL and S3, and the environment that makes an instance use them. */
export async function startDeployment() {
  const [cluster, postgres, s3] = await Promise.all([startCluster(2), startPostgres(), startS3()]);
  const env = {
    ...cluster.env,
    DATABASE_URL: postgres.url,
    CORRAL_S3_URL: `${s3.url}/files`,
    CORRAL_SECRET: "the-secret-that-all-test-instances-share",
    // 128 users a bucket, so that a few hundred reach both shards.
    CORRAL_BUCKET_SHIFT: "7",
  };
  return {
    cluster,
    s3,
    env,
    /** An instance inside the test's own process, with a job runner and caches of its own. */
    openInstance: (changes: Record<string, string> = {}) =>
      openTestStores({}, { ...env, ...changes }),
    stop: () => Promise.all([cluster.stop(), postgres.stop(), s3.stop()]),
  };
}

/** Gives the test file two instances of one deployment. They open at once, and so race to create the workspace. */
export function withTwoInstances() {
  let deployment: Deployment;
  let writer: Instance;
  let reader: Instance;
  beforeAll(async () => {
    deployment = await startDeployment();
    [writer, reader] = await Promise.all([deployment.openInstance(), deployment.openInstance()]);
  });
  afterAll(async () => {
    await Promise.all([writer?.close(), reader?.close()]);
    await deployment.stop();
  });
  return () => ({ writer, reader });
}
