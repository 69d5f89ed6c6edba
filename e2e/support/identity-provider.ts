import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

const CLIENT = { client_id: "corral", client_secret: "a secret for tests" };

/**
 * A real OpenID provider on loopback. Whoever types an address is signed in with it, and it counts
 * as verified unless it follows `unverified:`.
 */
export async function startIdentityProvider() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  let redirectUri = "";

  const provider = new Provider(issuer, {
    // Corral's port is not known until it has started, which it does with this issuer.
    clients: [{ ...CLIENT, redirect_uris: [`${issuer}/unused`] }],
    claims: { email: ["email", "email_verified"], profile: ["name"] },
    cookies: { keys: ["a key for tests"] },
    // Its own pages load a font from the web.
    features: { devInteractions: { enabled: false } },
    findAccount: (_context, id) => ({
      accountId: id,
      claims: () => ({
        sub: id,
        name: id.split("@")[0],
        email: id.replace("unverified:", ""),
        email_verified: !id.startsWith("unverified:"),
      }),
    }),
  });
  provider.Client.prototype.redirectUriAllowed = (uri) => uri === redirectUri;

  const answer = provider.callback();
  server.on("request", async (request, response) => {
    if (!request.url?.startsWith("/interaction/")) return answer(request, response);
    if (request.method === "GET") {
      response.setHeader("content-type", "text/html");
      return response.end('<form method="post"><label>Login <input name="login"></label></form>');
    }
    const accountId = new URLSearchParams(await text(request)).get("login") ?? "";
    const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
    grant.addOIDCScope("openid email profile");
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    return provider.interactionFinished(request, response, result);
  });

  return {
    env: {
      CORRAL_OIDC_ISSUER: issuer,
      CORRAL_OIDC_CLIENT_ID: CLIENT.client_id,
      CORRAL_OIDC_CLIENT_SECRET: CLIENT.client_secret,
    },
    register(corralUrl: string) {
      redirectUri = `${corralUrl}/api/auth/callback/oidc`;
    },
    close() {
      server.close().closeAllConnections();
    },
  };
}
