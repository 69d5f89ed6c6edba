import type { z } from "zod";
import type { ProcedureMeta, RestRoute } from "#kernel/procedure/procedure";
import type { Scope } from "#shared/scopes";
import { appRouter } from "./router";

export interface ProcedureEntry {
  scope: Scope;
  rest: RestRoute | undefined;
  /** Such as `jobs.list`. */
  name: string;
  type: "query" | "mutation";
  input?: z.ZodType;
  output?: z.ZodType;
}

interface Definition extends Pick<ProcedureEntry, "type" | "output"> {
  meta: ProcedureMeta & { scope: Scope };
  inputs: z.ZodType[];
}

function restRouteOf({ route, summary }: ProcedureMeta): RestRoute | undefined {
  if (route === undefined) return undefined;
  if (summary === undefined) throw new Error(`${route} has no summary`);
  const [method, path] = route.split(" ") as [RestRoute["method"], RestRoute["path"]];
  return { method, path, summary };
}

export function listProcedures(): ProcedureEntry[] {
  // At run time this record is flat, whatever its type says.
  const procedures = appRouter._def.procedures as unknown as Record<string, { _def: Definition }>;
  return Object.entries(procedures).map(([name, { _def }]) => ({
    scope: _def.meta.scope,
    rest: restRouteOf(_def.meta),
    name,
    type: _def.type,
    input: _def.inputs[0],
    output: _def.output,
  }));
}
