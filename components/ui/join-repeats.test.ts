import { createTRPCUntypedClient, httpLink } from "@trpc/client";
import { expect, test } from "vitest";
import { joinRepeats } from "./join-repeats";

test("a change that is repeated while on its way is sent once, and again afterwards", async () => {
  let sent = 0;
  const fetch = async () => Response.json({ result: { data: ++sent } });
  const links = [joinRepeats(), httpLink({ url: "http://localhost", fetch })];
  const client = createTRPCUntypedClient({ links });
  const save = (name) => client.mutation("save", { name });

  expect(await Promise.all([save("a"), save("a"), save("b")])).toEqual([1, 1, 2]);
  expect(await save("a")).toBe(3);
});
