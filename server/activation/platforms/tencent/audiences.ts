import { z } from "zod";
import type { Remote, RemoteStatus } from "#shared/destinations";
import type { Access, Target } from "../kit/define";
import { Stopped } from "../kit/failures";
import { readEveryPage } from "../kit/pages";
import { connect } from "./client";
import type { Settings } from "./settings";

const CUSTOMER_FILE = "CUSTOMER_FILE";
const PATH = "/custom_audiences/get";

/** An audience in one of these cannot be used in ads until someone acts. */
const TROUBLES = ["ERROR", "FROZEN", "LOCKING"];

const pageSchema = z.object({
  list: z.array(
    z.object({
      audience_id: z.string(),
      name: z.string(),
      type: z.string(),
      is_own: z.boolean().default(true),
      status: z.string().optional(),
      user_count: z.coerce.number().optional(),
    }),
  ),
  page_info: z.object({ total_page: z.coerce.number() }).optional(),
});

export async function checkAccess(access: Access<Settings>): Promise<void> {
  const query = { account_id: access.settings.accountId, page_size: "1" };
  await connect(access)({ path: PATH, query }, pageSchema);
}

export async function listAudiences(access: Access<Settings>): Promise<Remote[]> {
  const call = connect(access);
  const audiences = await readEveryPage(async (page = "1") => {
    const query = { account_id: access.settings.accountId, page, page_size: "100" };
    const { list, page_info } = await call({ path: PATH, query }, pageSchema);
    const hasMore = list.length > 0 && Number(page) < (page_info?.total_page ?? 0);
    return { items: list, next: hasMore ? String(Number(page) + 1) : undefined };
  });
  return audiences
    .filter(({ type, is_own }) => type === CUSTOMER_FILE && is_own)
    .map(({ audience_id, name }) => ({ id: audience_id, name }));
}

export async function createAudience(access: Access<Settings>, name: string): Promise<Remote> {
  const body = { account_id: BigInt(access.settings.accountId), name, type: CUSTOMER_FILE };
  const { audience_id: id } = await connect(access)(
    { path: "/custom_audiences/add", body },
    z.object({ audience_id: z.string() }),
  );
  return { id, name };
}

export async function readStatus(target: Target<Settings>): Promise<RemoteStatus> {
  const { id } = target.remote;
  const query = { account_id: target.settings.accountId, audience_id: id };
  const { list } = await connect(target)({ path: PATH, query }, pageSchema);
  const audience = list.find(({ audience_id }) => audience_id === id);
  if (!audience) throw new Stopped(`The account has no audience ${id}`);
  const { status, user_count: size } = audience;
  return {
    ...(status && { state: status, isTrouble: TROUBLES.includes(status) }),
    ...(size !== undefined && { size: { low: size, high: size } }),
  };
}
