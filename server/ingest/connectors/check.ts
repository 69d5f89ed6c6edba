import { once } from "node:events";
import { connect } from "node:net";
import { type Access, CONNECT_TIMEOUT_MS, explainFailure } from "./read";
import { withRedis } from "./redis";
import { openBucket } from "./s3";
import { openSql, withClient } from "./sql";

/** The engine does the talking to Kafka, and only about a topic. So a preview is what tries the password. */
async function reachBroker(broker: string, signal: AbortSignal): Promise<void> {
  const [host, port] = broker.trim().split(":");
  const socket = connect({ host, port: Number(port) });
  await once(socket, "connect", { signal }).finally(() => socket.destroy());
}

/** Fails with the other system's reason, unless it lets Corral in. */
export async function checkAccess(access: Access): Promise<void> {
  const signal = AbortSignal.timeout(2 * CONNECT_TIMEOUT_MS);
  const checking = async (): Promise<unknown> => {
    switch (access.type) {
      case "kafka":
        return Promise.any(
          access.brokers.split(",").map((each) => reachBroker(each, signal)),
        ).catch(({ errors }: AggregateError) => Promise.reject(errors[0]));
      case "s3":
        return withClient(access, openBucket(access, signal), signal, (bucket) => bucket.has(""));
      case "redis":
        return withRedis(access, signal, (redis) => redis.ping());
      default:
        return withClient(access, openSql(access), signal, (client) => client.tables());
    }
  };
  await checking().catch((error) => explainFailure(access)(signal.aborted ? signal.reason : error));
}
