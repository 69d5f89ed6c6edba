import { bundleWorkers } from "../launcher/bundle.mjs";

/** Tests import the server from source, but its child process and worker threads run from dist/. */
export default bundleWorkers;
