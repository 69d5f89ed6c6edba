import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useDirectories } from "#testing/directory";
import { readSettings } from "./settings";

const newDirectory = useDirectories();
const read = (env, overrides = {}) =>
  readSettings(overrides, { CORRAL_DATA: newDirectory(), ...env });

test("the defaults are the documented ones, and an empty variable is an unset one", () => {
  expect(read({ CORRAL_PORT: "", DATABASE_URL: "", CORRAL_ADMIN_KEY: "" })).toMatchObject({
    host: "127.0.0.1",
    port: 3000,
    publicUrl: "http://127.0.0.1:3000",
    bucketShift: 20,
    databaseUrl: undefined,
    adminKey: undefined,
  });
});

test("an option comes before its variable, and the public URL follows the address", () => {
  expect(read({ CORRAL_PORT: "4000", CORRAL_HOST: "::1" }, { port: 5000 }).publicUrl).toBe(
    "http://[::1]:5000",
  );
  expect(read({ CORRAL_PUBLIC_URL: "https://corral.example.com/" }).publicUrl).toBe(
    "https://corral.example.com",
  );
});

test("the secret is generated once, and only its owner can read it", () => {
  const env = { CORRAL_DATA: newDirectory() };
  const { secret } = read(env);

  expect(read(env).secret).toBe(secret);
  expect(read({}).secret).not.toBe(secret);
  expect(statSync(join(env.CORRAL_DATA, "secret")).mode & 0o777).toBe(0o600);
});

test("an S3 address gives the server, the bucket, a prefix and perhaps credentials", () => {
  expect(read({ CORRAL_S3_URL: "s3://bucket", AWS_REGION: "eu-west-1" }).s3).toEqual({
    bucket: "bucket",
    prefix: "",
    region: "eu-west-1",
  });
  expect(read({ CORRAL_S3_URL: "https://key:a%2Fb@s3.example.com:9000/bucket/x/y/" }).s3).toEqual({
    endpoint: "https://s3.example.com:9000",
    bucket: "bucket",
    prefix: "x/y/",
    region: "us-east-1",
    credentials: { accessKeyId: "key", secretAccessKey: "a/b" },
  });
});

test.each([
  ["CORRAL_PORT", "80a"],
  ["CORRAL_PORT", "65536"],
  ["CORRAL_BUCKET_SHIFT", "1"],
  ["CORRAL_PUBLIC_URL", "corral.example.com"],
  ["CORRAL_PUBLIC_URL", "https://example.com/corral"],
  ["CORRAL_ENGINE_MEMORY_MB", "8GB"],
  ["CORRAL_S3_URL", "https://s3.example.com"],
  ["CORRAL_S3_URL", "https://key@s3.example.com/bucket"],
  ["CLICKHOUSE_URL", "clickhouse:9000"],
  ["CLICKHOUSE_CLUSTER", "without-a-url"],
])("%s=%s is refused by name", (name, value) => {
  expect(() => read({ [name]: value })).toThrow(name);
});
