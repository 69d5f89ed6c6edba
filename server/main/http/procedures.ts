import type { z } from "zod";
import type { ProcedureMeta } from "../../kernel/procedure/procedure";
import { appRouter } from "./router";

export interface ProcedureEntry extends ProcedureMeta {
  /** Such as `jobs.list`. */
  name: string;
  type: "query" | "mutation";
  input?: z.ZodType;
  output?: z.ZodType;
}

interface Definition extends Pick<ProcedureEntry, "type" | "output"> {
  meta: ProcedureMeta;
  inputs: z.ZodType[];
}

export function listProcedures(): ProcedureEntry[] {
  // At run time this record is flat, whatever its type says.
  const procedures = appRouter._def.procedures as unknown as Record<string, { _def: Definition }>;
  return Object.entries(procedures).map(([name, { _def }]) => ({
    ..._def.meta,
    name,
    type: _def.type,
    input: _def.inputs[0],
    output: _def.output,
  }));
}
