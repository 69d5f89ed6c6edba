// What the sample's events do not know of the categories that they name.
import { Readable } from "node:stream";
import { importLookup } from "#ingest/lookups/job";
import type { JobContext } from "#kernel/jobs/context";
import { storeUpload } from "#kernel/uploads/uploads";
import { lookupImportSchema } from "#shared/lookups";

const TABLE = "assortment";

const ROWS = [
  "category,department,margin_percent,perishable",
  "母婴,Family,22,no",
  "宠物用品,Family,31,no",
  "美妆,Personal care,48,no",
  "数码,Electronics,9,no",
  "运动户外,Leisure,35,no",
  "图书,Leisure,18,no",
  "食品生鲜,Grocery,12,yes",
  "家居,Home,40,no",
];

export async function loadSampleLookup(context: JobContext): Promise<void> {
  const { stores } = context;
  if ((await stores.catalog.read()).workspace.lookups.has(TABLE)) return;
  const bytes = Readable.from([Buffer.from(ROWS.join("\n"))]);
  const { id: uploadId } = await storeUpload(stores, "synthetic-assortment.csv", bytes);
  const input = { uploadId, encoding: "utf-8", name: TABLE, key: "category" };
  await importLookup(context, lookupImportSchema.parse(input));
}
