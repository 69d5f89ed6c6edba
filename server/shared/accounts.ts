import { z } from "zod";
import { roleSchema, type Scope } from "./scopes";
import { setupSchema } from "./setup";

const { token, name, email, password } = setupSchema.shape;

export const accountSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    email: z.string(),
    role: roleSchema,
    active: z.boolean(),
    methods: z.array(z.enum(["password", "oidc"])).describe("How it has been set up to sign in"),
    createdAt: z.iso.datetime(),
    signedInAt: z.iso.datetime().nullable(),
  })
  .meta({ id: "Account" });
export type Account = z.infer<typeof accountSchema>;

export const accountEditSchema = z.strictObject({
  id: z.string(),
  name: name.optional(),
  role: roleSchema.optional(),
  active: z.boolean().optional().describe("False ends its sessions and revokes its API keys"),
});
export type AccountEdit = z.infer<typeof accountEditSchema>;

export const invitationDraftSchema = z.strictObject({ email, role: roleSchema });
export type InvitationDraft = z.infer<typeof invitationDraftSchema>;

export const invitationSchema = z
  .object({
    id: z.string(),
    email: z.string(),
    role: roleSchema,
    createdBy: z.string(),
    expiresAt: z.iso.datetime(),
  })
  .meta({ id: "Invitation" });
export type Invitation = z.infer<typeof invitationSchema>;

export const issuedLinkSchema = z.object({
  id: z.string(),
  url: z.string().describe("Shown this once. It works once, for whoever holds it"),
  expiresAt: z.iso.datetime(),
});
export type IssuedLink = z.infer<typeof issuedLinkSchema>;

/** What the holder of a one-time link is told about it. */
export interface LinkOffer {
  kind: "invitation" | "reset";
  email: string;
  role: z.infer<typeof roleSchema>;
}

export const redemptionSchema = z.strictObject({ token, name: name.optional(), password });
export type Redemption = z.infer<typeof redemptionSchema>;

export const passwordChangeSchema = z.strictObject({ current: z.string().max(1000), password });
export type PasswordChange = z.infer<typeof passwordChangeSchema>;

/** Who is looking at a page. The page guard sets this header, over anything the browser sent. */
export const VISITOR_HEADER = "x-corral-visitor";
export interface Visitor {
  id: string;
  scopes: readonly Scope[];
}
