import { randomBytes } from "node:crypto";
import { type Context, Hono } from "hono";
import { answerErrors, createControls, Refusal } from "./controls";
import {
  type Identifiers,
  importSchema,
  listCreationSchema,
  parseFilter,
  ratesOf,
  relationshipSchema,
} from "./klaviyo-requests";
import { serveOnLoopback } from "./receiver";

const JOBS = "/api/profile-bulk-import-jobs";

interface Job {
  readonly id: string;
  readonly given: Identifiers[];
  readonly errors: object[];
  status: string;
  looks: number;
}

export function klaviyoError(status: number, sources: object[] = [{}], retryAfter?: number) {
  const fault = { id: "1", code: "invalid", title: "Invalid input.", detail: "Refused." };
  const headers = retryAfter === undefined ? undefined : { "retry-after": String(retryAfter) };
  const errors = sources.map((source) => ({ ...fault, source }));
  return Response.json({ errors }, { status, headers });
}

function pageOf({ req }: Context, all: object[], largest: number): Response {
  const size = Number(req.query("page[size]") ?? Math.min(20, largest));
  if (!(size >= 1 && size <= largest)) throw new Error(`A page has 1 to ${largest} entries`);
  const start = Number(req.query("page[cursor]") ?? 0);
  const next = new URL(req.url);
  next.searchParams.set("page[cursor]", String(start + size));
  const links = { self: req.url, next: start + size < all.length ? next : null };
  return Response.json({ data: all.slice(start, start + size), links });
}

/**
 * A sender waits for its import, so a job ends when it is looked at, and not only in `process`.
 * `settings` creates profiles, so that a test need not make them first.
 */
export async function startKlaviyoReceiver() {
  const { controls, record, spend, isThrottled } = createControls();
  const apiKey = `pk_${randomBytes(16).toString("hex")}`;
  const lists: { id: string; name: string; held: Set<string> }[] = [];
  const profiles = new Map<string, Identifiers>();
  const profileIds = new Map<string, string>();
  const jobs: Job[] = [];

  const valuesOf = ({ email, phone_number }: Identifiers = {}) =>
    [email, phone_number].filter((value) => value !== undefined);
  const isRefused = (profile?: Identifiers) =>
    valuesOf(profile).some((value) => controls.refused.has(value));
  const describeList = ({ id, name }: { id: string; name: string }) => ({
    type: "list",
    id,
    attributes: { name },
  });
  const describeJob = ({ id, status, errors }: Job) => ({
    type: "profile-bulk-import-job",
    id,
    attributes: { status, failed_count: errors.length },
  });

  function isMalformed({ email = "a@b.c", phone_number = "+12025550100" }: Identifiers): boolean {
    return !/^[^@\s]+@[^@\s]+\.[^@\s]+$/.test(email) || !/^\+[1-9]\d{6,14}$/.test(phone_number);
  }

  function finish(job: Job): void {
    if (job.status !== "queued") return;
    for (const given of job.given) {
      if (valuesOf(given).some((value) => receiver.failsInImport.has(value))) {
        const attributes = { title: "Invalid", detail: "Not imported.", original_payload: given };
        job.errors.push({ type: "import-error", id: `E${job.errors.length}`, attributes });
      } else if (!profileIds.has(valuesOf(given)[0]?.toLowerCase() ?? "")) {
        receiver.addProfile(given);
      }
    }
    job.status = "complete";
  }

  function find<Item extends { id: string }>(items: Item[], { req }: Context): Item {
    const item = items.find(({ id }) => id === req.param("id"));
    if (!item) throw new Refusal(klaviyoError(404));
    return item;
  }

  const app = new Hono();
  app.onError(answerErrors(controls.violations));
  app.use(record, async ({ req }, next) => {
    if (req.header("authorization") !== `Klaviyo-API-Key ${apiKey}`) return klaviyoError(401);
    if (req.header("revision") !== "2026-07-15") throw new Error("The revision is another");
    if (req.method !== "GET" && req.header("content-type") !== "application/vnd.api+json")
      throw new Error("The body is not JSON:API");
    if (req.url.length > 8192) throw new Error("The address is too long");
    if ((await req.arrayBuffer()).byteLength > 5e6) throw new Error("The body is over 5 MB");
    if (isThrottled()) return klaviyoError(429, [{}], 0);
    const endpoint = `${req.method} ${req.path.replace(/\/[A-Z]\d+/, "/ID")}`;
    for (const [most, seconds] of ratesOf(endpoint)) {
      const wait = spend(`${endpoint} ${seconds}`, most, seconds);
      if (wait) return klaviyoError(429, [{}], wait);
    }
    return next();
  });

  app.get("/api/lists", (context) => pageOf(context, lists.map(describeList), 10));

  app.post("/api/lists", async ({ req }) => {
    const { name } = listCreationSchema.parse(await req.json()).data.attributes;
    return Response.json({ data: describeList(receiver.addList(name)) }, { status: 201 });
  });

  app.get("/api/profiles", (context) => {
    const filter = context.req.query("filter");
    const { attribute, values } = filter ? parseFilter(filter) : {};
    const ids =
      attribute === "id"
        ? values?.filter((id) => profiles.has(id))
        : values?.flatMap((value) => profileIds.get(value.toLowerCase()) ?? []);
    const fields = context.req.query("fields[profile]")?.split(",") ?? ["email", "phone_number"];
    const found = [...new Set(ids ?? profiles.keys())].flatMap((id) => {
      const profile: Record<string, string | undefined> = profiles.get(id) ?? {};
      if (
        attribute &&
        attribute !== "id" &&
        !values?.includes(profile[attribute]?.toLowerCase() ?? "")
      )
        return [];
      const attributes = Object.fromEntries(fields.map((name) => [name, profile[name] ?? null]));
      return { type: "profile", id, attributes };
    });
    return pageOf(context, found, 100);
  });

  app.on(["POST", "DELETE"], "/api/lists/:id/relationships/profiles", async (context) => {
    const { data } = relationshipSchema.parse(await context.req.json());
    const { held } = find(lists, context);
    const isAdding = context.req.method === "POST";
    const faults = data.flatMap(({ id }, index) =>
      !profiles.has(id) || (isAdding && isRefused(profiles.get(id)))
        ? { pointer: `/data/${index}/id` }
        : [],
    );
    if (faults.length > 0) return klaviyoError(400, faults);
    for (const { id } of data) held[isAdding ? "add" : "delete"](id);
    await controls.onChange?.();
    return new Response(null, { status: 204 });
  });

  app.post(JOBS, async ({ req }) => {
    const { data } = importSchema.parse(await req.json()).data.attributes.profiles;
    const given = data.map(({ attributes }) => attributes);
    // Only the first bad profile is named.
    const bad = given.findIndex((profile) => isMalformed(profile) || isRefused(profile));
    if (bad >= 0)
      return klaviyoError(400, [{ pointer: `/data/attributes/profiles/data/${bad}/attributes` }]);
    const job = { id: `J${jobs.length}`, given, errors: [], status: "queued", looks: 0 };
    jobs.push(job);
    return Response.json({ data: describeJob(job) }, { status: 202 });
  });

  app.get(`${JOBS}/:id`, (context) => {
    const job = find(jobs, context);
    if (++job.looks >= receiver.looksPerImport) finish(job);
    return Response.json({ data: describeJob(job) });
  });

  app.get(`${JOBS}/:id/import-errors`, (context) =>
    pageOf(context, find(jobs, context).errors, 100),
  );

  // This is also where a call about subscriptions or suppressions would end.
  app.all("*", ({ req }) => {
    throw new Error(`${req.method} ${req.path} is no call for keeping a list`);
  });
  const { url, close } = await serveOnLoopback(app);

  const receiver = Object.assign(controls, {
    settings: { type: "klaviyo", endpoint: url, apiKey, createsProfiles: true },
    /** How often a job has to be looked at before it is complete. */
    looksPerImport: 1,
    /** These are taken into an import, and come out among its errors. */
    failsInImport: new Set<string>(),
    lists,
    profiles,
    jobs,
    addList(name: string) {
      const list = { id: `L${lists.length}`, name, held: new Set<string>() };
      lists.push(list);
      return list;
    },
    addProfile(profile: Identifiers): void {
      const id = `P${profiles.size}`;
      profiles.set(id, profile);
      for (const value of valuesOf(profile)) profileIds.set(value.toLowerCase(), id);
    },
    members(name: string): string[] {
      const held = lists.find((list) => list.name === name)?.held ?? [];
      return [...held].flatMap((id) => valuesOf(profiles.get(id)));
    },
    process() {
      for (const job of jobs) finish(job);
    },
    close,
  });
  return receiver;
}
