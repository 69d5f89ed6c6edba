import { createHmac, randomBytes } from "node:crypto";
import { type Context, Hono } from "hono";
import { z } from "zod";
import { answerErrors, createControls, Refusal } from "./controls";
import { serveOnLoopback } from "./receiver";

const ACCOUNT = "90071992547409931";
const DIGEST = /^[0-9a-f]{64}$/;
const SHAPES: Record<string, RegExp> = {
  EMAIL: DIGEST,
  PHONE: DIGEST,
  MADID: /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/,
  EXTERN_ID: /./,
};
const OPTIONS = "DATA_PROCESSING_OPTIONS";

const creationSchema = z.strictObject({
  name: z.string().min(1),
  subtype: z.literal("CUSTOM"),
  customer_file_source: z.enum([
    "USER_PROVIDED_ONLY",
    "PARTNER_PROVIDED_ONLY",
    "BOTH_USER_AND_PARTNER_PROVIDED",
  ]),
});

const changeSchema = z.strictObject({
  session: z.strictObject({
    session_id: z.int().positive(),
    batch_seq: z.literal(1),
    last_batch_flag: z.literal(true),
  }),
  payload: z.strictObject({
    schema: z.array(z.enum([...Object.keys(SHAPES), OPTIONS])).min(1),
    data: z
      .array(z.array(z.union([z.string(), z.array(z.literal("LDU"))])))
      .min(1)
      .max(10_000),
  }),
});

interface Audience {
  id: string;
  name: string;
  subtype: string;
  operation_status: { code: number; description: string };
  /** By ID, whether it came with Limited Data Use. */
  members: Map<string, boolean>;
}

export function graphError(code: number, subcode?: number, headers: HeadersInit = {}): Response {
  const error = { message: `(#${code}) Refused`, type: "OAuthException", code };
  return Response.json({ error: { ...error, error_subcode: subcode } }, { status: 400, headers });
}

/** The Graph API takes a parameter in the query or the body, and an object also as JSON text. */
async function parametersOf({ req }: Context): Promise<Record<string, unknown>> {
  const query = Object.entries(req.query()).map(([name, text]) => [
    name,
    text.startsWith("{") ? JSON.parse(text) : text,
  ]);
  return { ...Object.fromEntries(query), ...JSON.parse((await req.text()) || "{}") };
}

/** Takes the good rows of a batch, and gives samples of up to 100 of the others. */
export async function startMetaReceiver() {
  const { controls, record, spend, isThrottled } = createControls();
  const accessToken = `EAA${randomBytes(16).toString("hex")}`;
  const audiences: Audience[] = [];
  const sessions = new Set<number>();
  let blockedUntil = 0;

  function violate(rule: string): never {
    controls.violations.push(rule);
    throw new Refusal(graphError(100));
  }

  async function read<Schema extends z.ZodType>(context: Context, schema: Schema) {
    // The vendor's SDK repeats the object's `id` among the parameters.
    const { access_token, appsecret_proof, id, ...own } = await parametersOf(context);
    const { data, error } = schema.safeParse(own);
    if (error) violate(z.prettifyError(error));
    receiver.understood.push({
      method: context.req.method,
      path: context.req.path.replace(/^\/v[\d.]+|\/$/g, ""),
      parameters: own,
    });
    return data as z.output<Schema>;
  }

  function audienceAt({ req }: Context): Audience {
    const audience = audiences.find(({ id }) => id === req.param("id"));
    if (!audience) throw new Refusal(graphError(100, 33));
    return audience;
  }

  function pick(object: Record<string, unknown>, fields: string) {
    const names = ["id", ...fields.split(",")];
    const unknown = names.find((name) => !(name in object));
    if (unknown) violate(`There is no field ${unknown}`);
    return Object.fromEntries(names.map((name) => [name, object[name]]));
  }

  function admit(context: Context, parameters: Record<string, unknown>): void {
    const bearer = context.req.header("authorization")?.replace("Bearer ", "");
    if ((bearer ?? parameters.access_token) !== accessToken) throw new Refusal(graphError(190));
    const { appSecret } = receiver;
    const proof = appSecret && createHmac("sha256", appSecret).update(accessToken).digest("hex");
    if (proof && parameters.appsecret_proof !== proof) throw new Refusal(graphError(100));
    if (isThrottled()) {
      const usage = [{ type: "custom_audience", estimated_time_to_regain_access: 0.0001 }];
      const headers = { "x-business-use-case-usage": JSON.stringify({ [ACCOUNT]: usage }) };
      throw new Refusal(graphError(80003, 2446079, headers));
    }
    const points = context.req.method === "GET" ? 1 : 3;
    if (blockedUntil <= controls.now() && spend("points", 60, 300, points))
      blockedUntil = controls.now() + 300_000;
    if (blockedUntil > controls.now()) throw new Refusal(graphError(17, 2446079));
  }

  const app = new Hono({ strict: false }).basePath("/:version{v\\d+\\.0}");
  app.onError(answerErrors(controls.violations));
  app.use(record, async (context, next) => {
    admit(context, await parametersOf(context));
    await next();
  });

  app.get(`/act_${ACCOUNT}/customaudiences`, async (context) => {
    const { fields, limit, after } = await read(
      context,
      z.strictObject({
        fields: z.string().default("id"),
        limit: z.coerce.number().default(25),
        after: z.string().default("0"),
      }),
    );
    // Meta may give fewer than were asked for.
    const end = Number(after) + Math.min(limit, 25);
    const next = new URL(context.req.url);
    next.searchParams.set("after", String(end));
    return context.json({
      data: audiences.slice(Number(after), end).map((audience) => pick({ ...audience }, fields)),
      paging: { cursors: { after: String(end) }, ...(end < audiences.length && { next }) },
    });
  });

  app.post(`/act_${ACCOUNT}/customaudiences`, async (context) => {
    const { name } = await read(context, creationSchema);
    if (audiences.length >= 500) return graphError(2654);
    return context.json({ id: receiver.addAudience(name).id });
  });

  app.get("/:id", async (context) => {
    const { fields } = await read(context, z.strictObject({ fields: z.string() }));
    const audience = audienceAt(context);
    const { size } = audience.members;
    const bounds = {
      approximate_count_lower_bound: size ? Math.floor(size / 1000) * 1000 : -1,
      approximate_count_upper_bound: size ? Math.ceil(size / 1000) * 1000 : -1,
    };
    return context.json(pick({ ...audience, ...bounds }, fields));
  });

  app.on(["POST", "DELETE"], "/:id/users", async (context) => {
    const { session, payload } = await read(context, changeSchema);
    const { schema, data } = payload;
    const audience = audienceAt(context);
    if (audience.subtype !== "CUSTOM") violate("The audience is not from a customer file");
    if (audience.operation_status.code === 471) return graphError(100, 1713230);
    if (sessions.has(session.session_id)) violate("The session was closed already");
    sessions.add(session.session_id);
    if (new Set(schema).size < schema.length) violate("The schema has a key twice");
    if (data.some((row) => row.length !== schema.length)) violate("A row does not fit the schema");

    const isAdding = context.req.method === "POST";
    const invalid = [];
    for (const row of data) {
      const cells = schema.flatMap((key, index) =>
        key === OPTIONS || row[index] === "" ? [] : { key, id: String(row[index]) },
      );
      const isBad = ({ key, id }: { key: string; id: string }) =>
        !SHAPES[key]?.test(id) || (isAdding && controls.refused.has(id));
      if (cells.length === 0 || cells.some(isBad)) {
        invalid.push(row);
        continue;
      }
      const isLimited = row[schema.indexOf(OPTIONS)]?.[0] === "LDU";
      for (const { id } of cells) {
        if (isAdding) audience.members.set(id, isLimited);
        else audience.members.delete(id);
      }
    }
    await controls.onChange?.();
    const samples = invalid.slice(0, 100).map((row) => [JSON.stringify(row), "Invalid format"]);
    return context.json({
      audience_id: audience.id,
      session_id: String(session.session_id),
      num_received: data.length,
      num_invalid_entries: invalid.length,
      invalid_entry_samples: Object.fromEntries(samples),
    });
  });
  app.all("*", () => graphError(100, 33));
  const { url, close } = await serveOnLoopback(app);

  const receiver = Object.assign(controls, {
    settings: { type: "meta", endpoint: url, accountId: ACCOUNT, accessToken },
    /** Once it is set, each call has to prove that it knows it. */
    appSecret: undefined as string | undefined,
    /** Each call as it was read, wherever its parameters were. */
    understood: [] as { method: string; path: string; parameters: Record<string, unknown> }[],
    audiences,
    addAudience(name: string, subtype = "CUSTOM"): Audience {
      const id = String(120_210_000_000_000_001n + BigInt(audiences.length));
      const operation_status = { code: 200, description: "Normal" };
      const audience = { id, name, subtype, operation_status, members: new Map() };
      audiences.push(audience);
      return audience;
    },
    members: (name: string): string[] => [
      ...(audiences.find((audience) => audience.name === name)?.members.keys() ?? []),
    ],
    process() {},
    close,
  });
  return receiver;
}
