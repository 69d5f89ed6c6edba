import { randomUUID } from "node:crypto";
import { type Context, Hono } from "hono";
import { answerErrors, createControls, Refusal } from "./controls";
import { conforming } from "./google-protos";
import { answerTokenRequest, keyFileFor } from "./google-tokens";
import { serveOnLoopback } from "./receiver";

const ACCOUNT = "1234567890";
const LISTS = `/v1/accountTypes/GOOGLE_ADS/accounts/:account/userLists`;
const SHAPES: Record<string, RegExp> = {
  CONTACT_ID: /^[0-9a-f]{64}$/i,
  MOBILE_ID: /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i,
  USER_ID: /./,
};

interface Member {
  userData?: { userIdentifiers: { emailAddress?: string; phoneNumber?: string }[] };
  mobileData?: { mobileIds: string[] };
  userIdData?: { userId: string };
}

interface UserList extends Record<string, unknown> {
  displayName: string;
  ingestedUserListInfo?: { uploadKeyTypes: string[]; mobileIdInfo?: object };
}

interface Change {
  readonly held: Set<string>;
  readonly isAdding: boolean;
  readonly hasConsent: boolean;
  readonly rows: string[][];
  status: object;
}

export function googleError(code: number, status: string, ...details: object[]): Response {
  return Response.json({ error: { code, status, message: "Refused", details } }, { status: code });
}

export function invalidFields(...fieldViolations: { field: string; reason: string }[]): Response {
  const detail = { "@type": "type.googleapis.com/google.rpc.BadRequest", fieldViolations };
  return googleError(400, "INVALID_ARGUMENT", detail);
}

function readMember({ userData, mobileData, userIdData }: Member) {
  if (mobileData) return { keyType: "MOBILE_ID", ids: mobileData.mobileIds };
  if (userIdData) return { keyType: "USER_ID", ids: [userIdData.userId] };
  const ids = userData?.userIdentifiers.map((id) => id.emailAddress ?? id.phoneNumber ?? "");
  return { keyType: "CONTACT_ID", ids: ids ?? [] };
}

/** Only `process` changes members. It takes the newest request first, since Google promises no order. */
export async function startGoogleReceiver() {
  const { controls, record, spend, isThrottled } = createControls();
  const lists = new Map<string, { list: UserList; held: Set<string> }>();
  const changes = new Map<string, Change>();
  const pending: Change[] = [];

  function violate(field: string, reason: string): never {
    controls.violations.push(`${field}: ${reason}`);
    throw new Refusal(invalidFields({ field, reason }));
  }

  function requireAccess(account: string | undefined, login: string | undefined): void {
    if (account !== ACCOUNT || login !== receiver.manager)
      throw new Refusal(googleError(403, "PERMISSION_DENIED"));
  }

  async function takeChange({ req }: Context, isAdding: boolean): Promise<Response> {
    const message = `${isAdding ? "Ingest" : "Remove"}AudienceMembersRequest`;
    const body = conforming(message, await req.json());
    const [{ operatingAccount, loginAccount, productDestinationId }] = body.destinations;
    requireAccess(operatingAccount.accountId, loginAccount?.accountId);
    if (operatingAccount.accountType !== "GOOGLE_ADS")
      violate("destinations", "INVALID_DESTINATION");
    const { list, held } = lists.get(productDestinationId) ?? {};
    if (!list || !held) {
      const field = "destinations[0].product_destination_id";
      return invalidFields({ field, reason: "INVALID_USER_LIST_ID" });
    }
    const members = (body.audienceMembers as Member[]).map(readMember);
    if (members.length > 10_000) violate("audience_members", "TOO_MANY_AUDIENCE_MEMBERS");
    if (isAdding && body.termsOfService?.customerMatchTermsOfServiceStatus !== "ACCEPTED")
      violate("terms_of_service", "TERMS_AND_CONDITIONS_NOT_SIGNED");

    const faults = members.flatMap(({ keyType, ids }, index) => {
      const field = `audience_members.audience_members[${index}]`;
      if (!list.ingestedUserListInfo?.uploadKeyTypes.includes(keyType))
        violate("destinations[0]", "INVALID_USER_LIST_TYPE");
      if (keyType === "CONTACT_ID" && body.encoding !== "HEX")
        violate("encoding", "REQUIRED_FIELD_MISSING");
      if (ids.length === 0) violate(field, "NO_IDENTIFIERS_PROVIDED");
      if (ids.length > 10) violate(field, "TOO_MANY_USER_IDENTIFIERS");
      const reason = keyType === "CONTACT_ID" ? "INVALID_HEX_ENCODING" : "INVALID_FORMAT";
      return ids
        .filter((id) => !SHAPES[keyType]?.test(id) || (isAdding && controls.refused.has(id)))
        .map(() => ({ field, reason }));
    });
    if (faults.length > 0) return invalidFields(...faults);

    const { adUserData, adPersonalization } = body.consent ?? {};
    const change = {
      held,
      isAdding,
      hasConsent: adUserData === "CONSENT_GRANTED" && adPersonalization === "CONSENT_GRANTED",
      rows: members.map(({ ids }) => ids),
      status: { requestStatus: "PROCESSING" },
    };
    const requestId = randomUUID();
    changes.set(requestId, change);
    pending.push(change);
    await controls.onChange?.();
    return Response.json({ requestId });
  }

  /** Gives the request's status. */
  function apply({ held, isAdding, hasConsent, rows }: Change): object {
    if (!isAdding) {
      for (const id of rows.flat()) held.delete(id);
      return { requestStatus: "SUCCESS" };
    }
    const taken = rows.filter((ids) => hasConsent || !ids.some((id) => receiver.inEurope.has(id)));
    for (const id of taken.flat()) held.add(id);
    const recordCount = String(rows.length - taken.length);
    const errorCounts = [{ recordCount, reason: "PROCESSING_ERROR_REASON_NO_CONSENT" }];
    if (taken.length === 0) return { requestStatus: "FAILED", errorInfo: { errorCounts } };
    return {
      ...(taken.length < rows.length
        ? { requestStatus: "PARTIAL_SUCCESS", errorInfo: { errorCounts } }
        : { requestStatus: "SUCCESS" }),
      audienceMembersIngestionStatus: {
        userDataIngestionStatus: { uploadMatchRateRange: "MATCH_RATE_RANGE_61_TO_70" },
      },
    };
  }

  const app = new Hono();
  app.onError(answerErrors(controls.violations));
  app.use(record);
  app.post("/token", async ({ req }) =>
    answerTokenRequest(`${url}/token`, await req.text(), receiver.liveTokens),
  );
  app.use(async ({ req }, next) => {
    const token = req.header("authorization")?.replace("Bearer ", "") ?? "";
    if (!receiver.liveTokens.has(token)) return googleError(401, "UNAUTHENTICATED");
    const atOnce = { "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: "0s" };
    if (isThrottled()) return googleError(429, "RESOURCE_EXHAUSTED", atOnce);
    if (spend("minute", 300, 60) || spend("day", 100_000, 86_400))
      return googleError(429, "RESOURCE_EXHAUSTED");
    return next();
  });
  app.use(`${LISTS}/*`, ({ req }, next) => {
    const login = req.header("login-account");
    const manager = login && (/^accountTypes\/GOOGLE_ADS\/accounts\/(\d+)$/.exec(login)?.[1] ?? "");
    requireAccess(req.param("account"), manager);
    return next();
  });

  app.get(LISTS, ({ req }) => {
    const query = conforming("ListUserListsRequest", { parent: ACCOUNT, ...req.query() } as object);
    const { pageSize = 50, pageToken = 0 } = query as Record<string, string>;
    // Google may give fewer than were asked for.
    const end = Number(pageToken) + Math.min(Number(pageSize), 50);
    const userLists = [...lists.values()].slice(Number(pageToken), end).map(({ list }) => list);
    return Response.json({
      ...(userLists.length > 0 && { userLists }),
      ...(end < lists.size && { nextPageToken: String(end) }),
    });
  });

  app.post(LISTS, async ({ req }) => {
    const list: UserList = conforming("UserList", await req.json());
    const { uploadKeyTypes = [], mobileIdInfo } = list.ingestedUserListInfo ?? {};
    if (uploadKeyTypes.length === 0 || uploadKeyTypes.includes("MOBILE_ID") !== !!mobileIdInfo)
      violate("user_list.ingested_user_list_info", "UNSUPPORTED_INGESTED_USER_LIST_INFO_CONFIG");
    const days = Number.parseFloat(String(list.membershipDuration ?? 0)) / 86_400;
    if (!Number.isInteger(days) || days > 540)
      violate("user_list.membership_duration", "MEMBERSHIP_DURATION_TOO_LONG");
    if ([...lists.values()].some((other) => other.list.displayName === list.displayName))
      return invalidFields({
        field: "user_list.display_name",
        reason: "DISPLAY_NAME_ALREADY_USED",
      });
    return Response.json(receiver.addList(list));
  });

  app.get(`${LISTS}/:id`, ({ req }) => {
    const { list } = lists.get(req.param("id")) ?? {};
    return list ? Response.json(conforming("UserList", list)) : googleError(404, "NOT_FOUND");
  });

  // A colon would start a parameter in a route, so these are told apart by hand.
  app.all("/v1/:call", (context) => {
    const { req } = context;
    const call = `${req.method} ${req.param("call")}`;
    if (call === "POST audienceMembers:ingest") return takeChange(context, true);
    if (call === "POST audienceMembers:remove") return takeChange(context, false);
    if (call !== "GET requestStatus:retrieve") violate(call, "NOT_FOUND");
    const change = changes.get(req.query("requestId") ?? "");
    if (!change) return invalidFields({ field: "request_id", reason: "INVALID_REQUEST_ID" });
    const reply = { requestStatusPerDestination: [change.status] };
    return Response.json(conforming("RetrieveRequestStatusResponse", reply));
  });
  const { url, close } = await serveOnLoopback(app);

  const receiver = Object.assign(controls, {
    settings: {
      type: "google",
      endpoint: url,
      accountId: "123-456-7890",
      keyFile: keyFileFor(`${url}/token`),
      acceptsTerms: true,
    },
    /** Once it is set, the account can be reached only through this manager. */
    manager: undefined as string | undefined,
    liveTokens: new Set<string>(),
    /** These IDs are dropped in `process`, unless they came with consent. */
    inEurope: new Set<string>(),
    lists,
    addList(given: UserList): UserList {
      const id = String(9_007_199_254_740_993n + 2n * BigInt(lists.size));
      const list = { id, accessReason: "OWNED", membershipStatus: "OPEN", ...given };
      lists.set(id, { list: conforming("UserList", list), held: new Set() });
      return list;
    },
    members: (name: string): string[] => [
      ...([...lists.values()].find(({ list }) => list.displayName === name)?.held ?? []),
    ],
    process() {
      for (const change of pending.splice(0).reverse()) change.status = apply(change);
    },
    close,
  });
  return receiver;
}
