import { tgiQuerySchema, tgiReportSchema } from "../shared/reports";
import { procedureWith, router } from "../trpc/procedure";
import { reportTgi } from "./tgi";

export const reportsRouter = router({
  tgi: procedureWith("reports:read", {
    method: "POST",
    path: "/tgi",
    summary: "Compare audiences with a baseline, value by value",
  })
    .input(tgiQuerySchema)
    .output(tgiReportSchema)
    .query(({ ctx, input, signal }) => reportTgi(ctx.stores, input, signal)),
});
