import { z } from "zod";
import type { Answer, Batch, Row, RowSender, Target } from "../kit/define";
import { type Client, connect } from "./client";
import { kindOf } from "./kinds";
import { digitsOf, type Settings } from "./settings";

const GRANTED = { adUserData: "CONSENT_GRANTED", adPersonalization: "CONSENT_GRANTED" };

function toAccount(customerId: string): object {
  return { accountType: "GOOGLE_ADS", accountId: digitsOf(customerId) };
}

function toMember(idType: string, { id, ids }: Row): object {
  const given = (type: string): string[] => ids[type]?.filter(Boolean) ?? [];
  switch (kindOf(idType).keyType) {
    case "CONTACT_ID": {
      const emails = given("email").map((emailAddress) => ({ emailAddress }));
      const phones = given("phone").map((phoneNumber) => ({ phoneNumber }));
      return { userData: { userIdentifiers: [...emails, ...phones] } };
    }
    case "MOBILE_ID":
      return { mobileData: { mobileIds: [id] } };
    case "USER_ID":
      return { userIdData: { userId: id } };
  }
}

async function send(call: Client, target: Target<Settings>, batch: Batch): Promise<Answer> {
  const { accountId, managerId, consent, acceptsTerms } = target.settings;
  const removal = {
    destinations: [
      {
        operatingAccount: toAccount(accountId),
        ...(managerId && { loginAccount: toAccount(managerId) }),
        productDestinationId: target.remote.id,
      },
    ],
    audienceMembers: batch.rows.map((row) => toMember(target.format.idType, row)),
    encoding: "HEX",
  };
  const addition = {
    ...removal,
    ...(consent === "granted" && { consent: GRANTED }),
    ...(acceptsTerms && { termsOfService: { customerMatchTermsOfServiceStatus: "ACCEPTED" } }),
  };
  const { requestId } = await call(
    batch.action === "remove"
      ? { path: "/audienceMembers:remove", body: removal }
      : { path: "/audienceMembers:ingest", body: addition },
    z.object({ requestId: z.string().min(1) }),
  );
  return { receipt: requestId };
}

export async function openSender(target: Target<Settings>): Promise<RowSender> {
  const call = connect(target);
  return { send: (batch) => send(call, target, batch) };
}
