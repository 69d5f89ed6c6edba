// Short ways to try a file over the REST API, and to see what it left.
import { Readable } from "node:stream";
import { systemActor } from "#kernel/actor/actor";
import { storeUpload } from "#kernel/uploads/uploads";
import { saveAudience } from "#library/audiences/save";
import { packageLines } from "./packages";
import type { TestServer } from "./server";
import { resultOf } from "./stores";

export function importsOf(given: () => TestServer) {
  async function call(method, path, body) {
    const response = await given().rest(method, path, body);
    const answer = await response.json();
    if (!response.ok) throw Object.assign(new Error(answer.detail), { code: answer.code });
    return answer;
  }

  const run = async (path, body = {}) => resultOf(given().stores, await call("POST", path, body));
  const upload = async (content) =>
    (await storeUpload(given().stores, "file", Readable.from([Buffer.from(content)]))).id;
  const preview = async (content, options) =>
    call("POST", "/imports/preview", { uploadId: await upload(content), ...options });
  const tryImport = async (content, options) =>
    run("/imports/users/dry-run", { uploadId: await upload(content), id: "id", ...options });
  const count = async (root) =>
    (await call("POST", "/estimate", { rule: { version: 1, root } })).count;
  const everyone = () => count({ type: "all" });

  async function valuesOf(key) {
    const { values } = await call("GET", `/tags/${key}/values`);
    return Object.fromEntries(values.map(({ value, count }) => [value, count]));
  }

  async function holdersOf(tag, request = {}) {
    await saveAudience(given().stores, systemActor, {
      name: "holders",
      rule: { version: 1, root: { type: "has", tag } },
    });
    return (await packageLines(given().stores, { audience: "holders", ...request })).lines.sort();
  }

  return { call, run, upload, preview, tryImport, count, everyone, valuesOf, holdersOf };
}
