import type { ServerResponse } from "node:http";
import { callTRPCProcedure } from "@trpc/server";
import type { z } from "zod";
import { storesFor } from "#kernel/catalog/view";
import { readJson } from "#kernel/procedure/body";
import { invalidRequest } from "#kernel/procedure/failure";
import type { Context, RestRoute } from "#kernel/procedure/procedure";
import type { StreamRoute } from "#kernel/procedure/stream-route";
import { CorralError } from "#shared/errors";
import type { Scope } from "#shared/scopes";
import { createParameterReader } from "./parameters";
import { listProcedures, type ProcedureEntry } from "./procedures";
import { appRouter } from "./router";
import { JSON_TYPE, sendJson } from "./send-json";
import { streamRoutes } from "./stream-routes";

/** One method on one path of the REST API. The routing and the OpenAPI document both come from these. */
export interface Operation extends RestRoute {
  id: string;
  scope: Scope;
  /** Its fields that are not in the path are in the JSON body, if there is one, or else in the query. */
  input?: z.ZodType;
  requestType?: string;
  output?: z.ZodType;
  responseType: string;
  handle(
    context: Context,
    request: Request,
    params: Record<string, string>,
    outgoing: ServerResponse,
  ): Promise<Response>;
}

async function readObject(request: Request): Promise<object> {
  if (request.url.includes("?")) {
    const reason = "its fields belong in the JSON body, not in the query string";
    throw new CorralError("request.invalid", { reason });
  }
  const body = (await readJson(request)) ?? {};
  if (typeof body !== "object" || Array.isArray(body)) {
    throw new CorralError("request.invalid", { reason: "the body must be a JSON object" });
  }
  return body;
}

function fromProcedure(procedure: ProcedureEntry, route: RestRoute): Operation {
  const { name, type, scope, input, output } = procedure;
  if (!output) {
    throw new Error(`${name} has a REST route, so it needs an output schema`);
  }
  const hasBody = route.method !== "GET" && route.method !== "DELETE";
  const readParameters = createParameterReader(input);
  return {
    ...route,
    id: name,
    scope,
    input,
    requestType: hasBody ? JSON_TYPE : undefined,
    output,
    responseType: JSON_TYPE,
    async handle(ctx, request, params, outgoing): Promise<Response> {
      const fields = {
        ...(hasBody
          ? await readObject(request)
          : readParameters(new URL(request.url).searchParams)),
        ...readParameters(new URLSearchParams(params)),
      };
      const result = await callTRPCProcedure({
        router: appRouter,
        path: name,
        type,
        ctx,
        getRawInput: async () => fields,
        signal: request.signal,
        batchIndex: 0,
      });
      return sendJson(outgoing, result);
    },
  };
}

function fromStreamRoute(route: StreamRoute): Operation {
  const { method, path, summary, scope, requestType, responseType } = route;
  const readParameters = createParameterReader(route.query);
  return {
    id: [method.toLowerCase(), ...path.split("/").filter((part) => /^\w/.test(part))].join("."),
    method,
    path,
    summary,
    scope,
    input: route.query,
    requestType,
    output: route.response,
    responseType,
    async handle({ stores, actor }, request, params): Promise<Response> {
      const query = route.query?.safeParse(readParameters(new URL(request.url).searchParams));
      if (query?.error) {
        throw invalidRequest(query.error);
      }
      return route.handle({
        stores: storesFor(actor, stores),
        actor,
        request,
        params,
        query: query?.data,
      });
    },
  };
}

export function listOperations(): Operation[] {
  return [
    ...listProcedures().flatMap((procedure) =>
      procedure.rest ? [fromProcedure(procedure, procedure.rest)] : [],
    ),
    ...streamRoutes.map(fromStreamRoute),
  ];
}
