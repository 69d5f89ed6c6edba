import { z } from "zod";
import { printable } from "./text";

const host = z
  .string()
  .trim()
  .regex(/^[\w.:-]{1,253}$/, "Must be a host name or an IP address");
export const portSchema = (usual: number): z.ZodDefault<z.ZodInt> =>
  z.int().min(1).max(65_535).default(usual);
const address = z.url({ protocol: /^https?$/ }).refine((text) => !text.includes("@"), {
  message: "Must not hold a user or a password",
});
const user = printable(200).default("");
const tls = z
  .enum(["off", "encrypt", "verify"])
  .default("off")
  .describe("`encrypt` accepts any certificate");

const ca = z
  .string()
  .trim()
  .max(500_000)
  .optional()
  .describe("The certificates of a private authority, as PEM. Only those are then trusted.");

export const s3AddressingSchema = z.enum(["path", "host"]);
export type S3Addressing = z.infer<typeof s3AddressingSchema>;

export const postgresSettingsSchema = z.strictObject({
  type: z.literal("postgres"),
  host,
  port: portSchema(5432),
  database: printable(200).min(1),
  user: printable(200).min(1),
  tls,
  ca,
});

export const mysqlSettingsSchema = postgresSettingsSchema.extend({
  type: z.literal("mysql").describe("MySQL, MariaDB, and warehouses such as Doris and TiDB"),
  port: portSchema(3306),
});

export const s3SettingsSchema = z.strictObject({
  type: z.literal("s3"),
  endpoint: address.optional().describe("Unset for Amazon's"),
  region: z
    .string()
    .regex(/^[\w-]{1,50}$/)
    .default("us-east-1"),
  bucket: printable(255).min(1),
  user: printable(200).min(1).describe("The access key's ID. Its secret is the `password`."),
  addressing: s3AddressingSchema
    .optional()
    .describe("Where the bucket's name goes. Unset, it follows from the endpoint."),
  ca,
});

export const connectionSettingsSchema = z
  .discriminatedUnion("type", [
    postgresSettingsSchema,
    mysqlSettingsSchema,
    z.strictObject({
      type: z.literal("clickhouse"),
      url: address,
      database: printable(200).min(1).default("default"),
      user: printable(200).min(1).default("default"),
      ca,
    }),
    z.strictObject({
      type: z.literal("kafka"),
      brokers: z
        .string()
        .trim()
        .max(2000)
        .regex(/^[\w.-]+:\d{1,5}(, ?[\w.-]+:\d{1,5})*$/, "Must be host:port, with commas between"),
      tls: z.enum(["off", "verify"]).default("off"),
      mechanism: z.enum(["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"]).default("PLAIN"),
      user: user.describe("Empty for no SASL"),
      ca,
    }),
    s3SettingsSchema,
    z.strictObject({
      type: z.literal("redis"),
      host,
      port: portSchema(6379),
      database: z.int().min(0).default(0),
      user,
      tls,
      ca,
    }),
  ])
  .meta({ id: "ConnectionSettings" });
export type ConnectionSettings = z.infer<typeof connectionSettingsSchema>;
export type ConnectionType = ConnectionSettings["type"];
export type SettingsOf<Type extends ConnectionType> = Extract<ConnectionSettings, { type: Type }>;

/** Whether the server's certificate is checked, which is all that a private authority is for. */
export function verifiesServer(settings: ConnectionSettings): boolean {
  if (settings.type === "clickhouse") return /^https:/i.test(settings.url ?? "");
  return settings.type === "s3"
    ? !/^http:/i.test(settings.endpoint ?? "")
    : settings.tls === "verify";
}

export const SQL_CONNECTIONS = ["postgres", "mysql", "clickhouse"] as const;
export const REPLICATED_CONNECTIONS = ["postgres", "mysql"] as const;

export const connectionDefinitionSchema = z.strictObject({
  name: printable(200).trim().min(1),
  settings: connectionSettingsSchema,
  password: printable(2000)
    .optional()
    .describe("Never shown again. Left out, it stays as it is, unless the settings change."),
});
export type ConnectionDefinition = z.infer<typeof connectionDefinitionSchema>;

export const connectionNameSchema = printable(200).min(1).describe("A connection's name or ID");
export const connectionReferenceSchema = z.strictObject({ connection: connectionNameSchema });

export const connectionSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    settings: connectionSettingsSchema,
    hasPassword: z.boolean(),
    createdBy: z.string(),
    updatedAt: z.iso.datetime(),
  })
  .meta({ id: "Connection" });
export type Connection = z.infer<typeof connectionSchema>;

export const remoteTablesSchema = z.object({
  tables: z.array(z.object({ schema: z.string(), table: z.string() })).describe("The first 2,000"),
});
export type RemoteTable = z.infer<typeof remoteTablesSchema>["tables"][number];
