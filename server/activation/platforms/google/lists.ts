import { z } from "zod";
import type { Remote, RemoteStatus } from "#shared/destinations";
import type { Access, Target } from "../kit/define";
import { readEveryPage } from "../kit/pages";
import { connect } from "./client";
import { kindOf, nameKinds } from "./kinds";
import { digitsOf, type Settings } from "./settings";

const DAY_SECONDS = 86_400;
/** Google keeps no member for longer, whatever an older list says. */
const LONGEST_DAYS = 540;

const listSchema = z.object({
  id: z.string(),
  displayName: z.string(),
  readOnly: z.boolean().default(false),
  accessReason: z.string().default("OWNED"),
  membershipStatus: z.string().optional(),
  membershipDuration: z.string().default(""),
  closingReason: z.string().optional(),
  sizeInfo: z.record(z.string(), z.coerce.number()).default({}),
  ingestedUserListInfo: z
    .object({
      uploadKeyTypes: z.array(z.string()).default([]),
      contactIdInfo: z.object({ matchRatePercentage: z.number().optional() }).optional(),
      mobileIdInfo: z.object({ keySpace: z.string().optional() }).optional(),
    })
    .optional(),
});
type UserList = z.infer<typeof listSchema>;

const pageSchema = z.object({
  userLists: z.array(listSchema).default([]),
  nextPageToken: z.string().optional(),
});

function nameOfAccount(customerId: string): string {
  return `accountTypes/GOOGLE_ADS/accounts/${digitsOf(customerId)}`;
}

function placeOfLists({ accountId, managerId }: Settings): {
  path: string;
  headers: Record<string, string>;
} {
  return {
    path: `/${nameOfAccount(accountId)}/userLists`,
    headers: managerId ? { "login-account": nameOfAccount(managerId) } : {},
  };
}

function canBeFilled({ readOnly, accessReason, ingestedUserListInfo }: UserList): boolean {
  const keyTypes = ingestedUserListInfo?.uploadKeyTypes ?? [];
  const takesOurs = keyTypes.some((type) => ["CONTACT_ID", "MOBILE_ID", "USER_ID"].includes(type));
  return takesOurs && !readOnly && accessReason === "OWNED";
}

function toRemote(list: UserList): Remote {
  const { uploadKeyTypes = [], mobileIdInfo } = list.ingestedUserListInfo ?? {};
  const days = Number.parseFloat(list.membershipDuration) / DAY_SECONDS;
  return {
    id: list.id,
    name: list.displayName,
    kind: nameKinds(uploadKeyTypes, mobileIdInfo?.keySpace),
    lifetimeDays: Math.min(days || LONGEST_DAYS, LONGEST_DAYS),
  };
}

export async function checkAccess(access: Access<Settings>): Promise<void> {
  await connect(access)({ ...placeOfLists(access.settings), query: { pageSize: "1" } }, pageSchema);
}

export async function listLists(access: Access<Settings>): Promise<Remote[]> {
  const call = connect(access);
  const lists = await readEveryPage(async (pageToken) => {
    const query = { pageSize: "1000", pageToken };
    const page = await call({ ...placeOfLists(access.settings), query }, pageSchema);
    return { items: page.userLists, next: page.nextPageToken };
  });
  return lists.filter(canBeFilled).map(toRemote);
}

export async function createList(
  target: Omit<Target<Settings>, "remote">,
  name: string,
): Promise<Remote> {
  const { settings, format } = target;
  const { keyType, keySpace, appSetting } = kindOf(format.idType);
  const body = {
    displayName: name,
    description: "Kept in step by Corral",
    membershipDuration: `${LONGEST_DAYS * DAY_SECONDS}s`,
    ingestedUserListInfo: {
      uploadKeyTypes: [keyType],
      ...(appSetting && { mobileIdInfo: { keySpace, appId: settings[appSetting] } }),
    },
  };
  return toRemote(await connect(target)({ ...placeOfLists(settings), body }, listSchema));
}

export async function readStatus(target: Target<Settings>): Promise<RemoteStatus> {
  const { path, headers } = placeOfLists(target.settings);
  const call = { path: `${path}/${encodeURIComponent(target.remote.id)}`, headers };
  const list = await connect(target)(call, listSchema);
  const { membershipStatus, closingReason, sizeInfo, ingestedUserListInfo } = list;
  // There is a size for each of Google's networks that the list can be used on.
  const sizes = Object.values(sizeInfo).filter((size) => size > 0);
  const rate = (ingestedUserListInfo?.contactIdInfo?.matchRatePercentage ?? 0) / 100;
  return {
    ...(membershipStatus && {
      state: closingReason ? `${membershipStatus} (${closingReason})` : membershipStatus,
      isTrouble: membershipStatus === "CLOSED",
    }),
    ...(sizes.length > 0 && { size: { low: Math.min(...sizes), high: Math.max(...sizes) } }),
    ...(rate > 0 && { matchRate: { low: rate, high: rate } }),
  };
}
