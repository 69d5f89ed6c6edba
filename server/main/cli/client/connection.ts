import { join } from "node:path";
import { resolveDataDirectory } from "#platform/config/data-directory";
import { packageRoot } from "#platform/config/package-root";
import { CommandError } from "./errors";
import { type Connection, findLocalServer } from "./local-server";

function findLocal(chosenData: string | undefined): Connection | undefined {
  const found = findLocalServer(resolveDataDirectory(chosenData));
  // `npm start` keeps its data in the package, whatever directory this command is run from.
  return found || chosenData || process.env.CORRAL_DATA
    ? found
    : findLocalServer(join(packageRoot, "data"));
}

export function findConnection(chosenData: string | undefined): Connection {
  const url = process.env.CORRAL_URL?.replace(/\/+$/, "");
  const key = process.env.CORRAL_API_KEY?.trim();
  if (url && !(/^https?:\/\//.test(url) && URL.canParse(url))) {
    throw new CommandError(`CORRAL_URL must look like http://127.0.0.1:3000, not “${url}”.`);
  }
  if (url && key) {
    return { url, key };
  }
  const local = findLocal(chosenData);
  // The local key is never sent to any other server.
  if (url && url.replace("//localhost:", "//127.0.0.1:") !== local?.url) {
    throw new CommandError("CORRAL_URL is set, so CORRAL_API_KEY is needed too.");
  }
  if (!local) {
    throw new CommandError(
      `No Corral is running on the data directory ${resolveDataDirectory(chosenData)}. ` +
        "Start one, name another directory with --data, or set CORRAL_URL and CORRAL_API_KEY.",
    );
  }
  return { url: local.url, key: key || local.key };
}
