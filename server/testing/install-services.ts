import { filesUnder, root } from "../launcher/paths.mjs";
import { requireProgram } from "../launcher/programs.mjs";

/** Installs the `program` that each file in services/ exports, before any test's clock runs. */
export default async function installServices() {
  for (const file of filesUnder("server/testing/services")) {
    const { program } = await import(`${root}${file}`);
    if (program) requireProgram(program);
  }
}
