// The ways in which tests make links and pull them.
import { expect } from "vitest";
import { optOutsOf } from "./opt-outs";
import { linesOf, packageLines } from "./packages";
import type { TestServer } from "./server";
import { resultOf } from "./stores";

export const sorted = (items: Iterable<string>) => [...items].sort();
export const json = async (url: string) => (await fetch(url)).json();

export async function bytesOf(url: string) {
  const response = await fetch(url);
  expect(response.status).toBe(200);
  return Buffer.from(await response.arrayBuffer());
}

export const pull = async (url: string) => sorted(linesOf(await bytesOf(url)));

/** Makes text packages need consent, and gives the ways to make links and to opt out. */
export async function prepareLinks(server: TestServer) {
  const { stores, trpc: api } = server;
  const optOuts = optOutsOf(server);
  await optOuts.group("first", ["first"]);
  const rule = { version: 1, root: { type: "tag", tag: "consent", in: [true] } };
  await api.presets.setConsent.mutate({ key: "text", rule });

  return {
    ...optOuts,
    async linkTo(audience: string, format = {}) {
      const { id } = await packageLines(stores, { audience, ...format });
      return { packageId: id, ...(await api.links.toPackage.mutate({ id })) };
    },
    async feedOf(audience: string, output = {}) {
      const draft = { name: audience, audience, outputs: [output] };
      await resultOf(stores, await api.deliveries.create.mutate(draft));
      const { outputs } = await api.deliveries.get.query({ id: audience });
      return api.links.toLatest.mutate({ id: outputs[0].id });
    },
  };
}
