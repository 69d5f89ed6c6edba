import { randomBytes } from "node:crypto";
import { unzipSync } from "fflate";
import { Hono } from "hono";
import { parse, stringify } from "lossless-json";
import { answerErrors, createControls, Refusal } from "./controls";
import { serveOnLoopback } from "./receiver";

const ACCOUNT = 9_007_199_254_740_993n;
const CLIENT_ID = "1110001";
/** Any code that is about a parameter. The adapter knows none of them by number. */
const INVALID = 12001;

const MD5 = /^[0-9a-f]{32}$/i;
const SHA256 = /^[0-9a-f]{64}$/i;
const SHAPES: Record<string, RegExp> = {
  IDFA: /^[0-9A-F]{8}(-[0-9A-F]{4}){3}-[0-9A-F]{12}$/,
  IMEI: /^[0-9a-z]{14,15}$/,
  OAID: /./,
  CAID: /./,
  WX_OPENID: /./,
  HASH_IDFA: MD5,
  HASH_IMEI: MD5,
  HASH_OAID: MD5,
  HASH_MOBILE_PHONE: MD5,
  SHA256_MOBILE_PHONE: SHA256,
  MD5_SHA256_IDFA: SHA256,
  MD5_SHA256_IMEI: SHA256,
  MD5_SHA256_OAID: SHA256,
};

interface Audience {
  audience_id: bigint;
  name: string;
  type: string;
  is_own: boolean;
  status: string;
  held: Set<string>;
}

interface AudienceFile {
  custom_audience_file_id: bigint;
  audience_id: bigint;
  user_id_type: string;
  operation_type: string;
  open_app_id: string | undefined;
  process_status: string;
  error_message: string;
  line_count: number;
  valid_line_count: number;
}

function reply(body: object): Response {
  return new Response(stringify(body), { headers: { "content-type": "application/json" } });
}

const succeed = (data: object) => reply({ code: 0, message: "", message_cn: "", data });
export const tencentError = (code: number) =>
  reply({ code, message: "Refused.", message_cn: "已拒绝" });

/** Only `process` reads the files, the newest first. It counts invalid lines, and names none. */
export async function startTencentReceiver() {
  const { controls, record, spend, isThrottled } = createControls();
  const secret = () => randomBytes(16).toString("hex");
  const clientSecret = secret();
  let refreshToken = secret();
  const nonces = new Set<string>();
  const audiences: Audience[] = [];
  const files: AudienceFile[] = [];
  const pending: (() => void)[] = [];

  function violate(rule: string): never {
    controls.violations.push(rule);
    throw new Refusal(tencentError(INVALID));
  }

  function requireAccount(given: unknown): void {
    if (String(given) !== String(ACCOUNT)) throw new Refusal(tencentError(11014));
  }

  function pageOf(query: Record<string, string>, all: object[]): Response {
    requireAccount(query.account_id);
    const page = Number(query.page ?? 1);
    const size = Number(query.page_size ?? 10);
    if (!(page >= 1 && size >= 1 && size <= 100)) violate("A page has 1 to 100 entries");
    const total_page = Math.ceil(all.length / size);
    return succeed({
      list: all.slice((page - 1) * size, page * size),
      page_info: { page, page_size: size, total_number: all.length, total_page },
    });
  }

  const fits = (id: bigint, wanted: string | undefined) => !wanted || String(id) === wanted;

  const app = new Hono();
  app.onError(answerErrors(controls.violations));
  app.use(record);
  app.get("/oauth/token", ({ req }) => {
    const { client_id, client_secret, grant_type, refresh_token } = req.query();
    if (grant_type !== "refresh_token") violate("Only a refresh token is exchanged here");
    if (client_id !== CLIENT_ID || client_secret !== clientSecret) return tencentError(11007);
    if (refresh_token !== refreshToken) return tencentError(11012);
    const access_token = secret();
    receiver.liveTokens.add(access_token);
    if (receiver.replacesRefreshToken) refreshToken = secret();
    return succeed({
      access_token,
      access_token_expires_in: 86_400,
      ...(receiver.replacesRefreshToken && { refresh_token: refreshToken }),
    });
  });

  app.use(async ({ req }, next) => {
    const { access_token = "", timestamp, nonce = "" } = req.query();
    if (!(Math.abs(Number(timestamp) - Date.now() / 1000) <= 300)) violate("The timestamp is off");
    if (!/^.{1,32}$/.test(nonce) || nonces.has(nonce)) violate(`The nonce ${nonce} is not new`);
    nonces.add(nonce);
    if (!receiver.liveTokens.has(access_token)) return tencentError(11000);
    if (isThrottled()) return tencentError(11016);
    if (spend(`minute ${req.path}`, 1000, 60)) return tencentError(11017);
    if (req.method === "POST" && spend(`day ${req.path}`, 10_000, 86_400))
      return tencentError(11018);
    return next();
  });

  app.get("/v3.0/custom_audiences/get", ({ req }) => {
    const found = audiences.filter(({ audience_id }) =>
      fits(audience_id, req.query("audience_id")),
    );
    const described = found.map(({ held, ...audience }) => ({
      ...audience,
      user_count: held.size,
    }));
    return pageOf(req.query(), described);
  });

  app.post("/v3.0/custom_audiences/add", async ({ req }) => {
    if (req.header("content-type") !== "application/json") violate("The body is not JSON");
    const { account_id, name, type } = parse(await req.text()) as Record<string, string>;
    requireAccount(account_id);
    if (type !== "CUSTOMER_FILE") violate("Only a customer file can be filled");
    if (!name || Buffer.byteLength(name) > 32) violate("A name has 1 to 32 bytes");
    if (audiences.length >= 50 || audiences.some((audience) => audience.name === name))
      return tencentError(INVALID);
    return succeed({ audience_id: receiver.addAudience(name).audience_id });
  });

  app.get("/v3.0/custom_audience_files/get", ({ req }) => {
    const query = req.query();
    const found = files.filter(
      (file) =>
        fits(file.audience_id, query.audience_id) &&
        fits(file.custom_audience_file_id, query.custom_audience_file_id),
    );
    return pageOf(query, found);
  });

  app.post("/v3.0/custom_audience_files/add", async ({ req }) => {
    const form = await new Response(await req.arrayBuffer(), { headers: req.header() }).formData();
    const fields = Object.fromEntries(form) as Record<string, string>;
    const { account_id, user_id_type = "", operation_type = "APPEND", open_app_id } = fields;
    requireAccount(account_id);
    const audience = audiences.find(({ audience_id }) => `${audience_id}` === fields.audience_id);
    if (!audience) return tencentError(INVALID);
    if (audience.type !== "CUSTOMER_FILE") violate("Only a customer file can be filled");
    const shape = SHAPES[user_id_type] ?? violate(`There is no type ${user_id_type}`);
    if (!["APPEND", "REDUCE"].includes(operation_type)) violate("There is no such operation");
    if ((user_id_type === "WX_OPENID") !== Boolean(open_app_id))
      violate("open_app_id goes with WeChat IDs, and only with those");
    const zip = form.get("file") as File;
    if (!zip.name.endsWith(".zip") || zip.size > 100e6) violate("A file is a zip of up to 100 MB");
    const entries = Object.entries(unzipSync(new Uint8Array(await zip.arrayBuffer())));
    if (!entries.every(([name]) => /\.(txt|csv)$/.test(name))) violate("A zip holds txt or csv");
    const lines = entries.flatMap(([, bytes]) => Buffer.from(bytes).toString().match(/.+/g) ?? []);
    if (lines.length === 0) violate("The file is empty");

    const isAdding = operation_type === "APPEND";
    const valid = lines.filter((id) => shape.test(id) && !(isAdding && controls.refused.has(id)));
    const file = {
      custom_audience_file_id: 2n ** 62n + BigInt(files.length + 1),
      audience_id: audience.audience_id,
      user_id_type,
      operation_type,
      open_app_id,
      process_status: "PENDING",
      error_message: "",
      line_count: 0,
      valid_line_count: 0,
    };
    files.push(file);
    pending.push(() => {
      for (const id of valid) audience.held[isAdding ? "add" : "delete"](id);
      file.process_status = "SUCCESS";
      file.line_count = lines.length;
      file.valid_line_count = valid.length;
    });
    await controls.onChange?.();
    return succeed({ custom_audience_file_id: file.custom_audience_file_id });
  });
  const { url, close } = await serveOnLoopback(app);

  const receiver = Object.assign(controls, {
    settings: {
      type: "tencent",
      endpoint: url,
      accountId: String(ACCOUNT),
      clientId: CLIENT_ID,
      clientSecret,
      refreshToken,
    },
    liveTokens: new Set<string>(),
    /** Whether a renewal also ends the refresh token, and hands out another. */
    replacesRefreshToken: false,
    audiences,
    files,
    addAudience(name: string, type = "CUSTOMER_FILE"): Audience {
      const audience_id = 2n ** 60n + BigInt(audiences.length + 1);
      const held = new Set<string>();
      const audience = { audience_id, name, type, is_own: true, status: "SUCCESS", held };
      audiences.push(audience);
      return audience;
    },
    members: (name: string): string[] => [
      ...(audiences.find((audience) => audience.name === name)?.held ?? []),
    ],
    process() {
      for (const read of pending.splice(0).reverse()) read();
    },
    close,
  });
  return receiver;
}
