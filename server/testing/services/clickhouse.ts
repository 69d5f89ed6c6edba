import { randomUUID } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePorts } from "#platform/warehouse/embedded/free-port";
import { type Engine, startEngine } from "#platform/warehouse/embedded/supervisor";

/** Real ClickHouse servers that know each other as the shards of one cluster. */
export async function startCluster(shards: number) {
  const name = "audiences";
  const root = await mkdtemp(join(tmpdir(), "corral-service-"));
  const password = randomUUID();
  const ports = await freePorts(shards * 2);
  const tcpPorts = ports.slice(shards);
  const engines: Engine[] = [];

  /** A test may give a shard another one's `data`, or a view of the cluster in another `order`. */
  async function startShard(index: number, { data = index, order = [...tcpPorts.keys()] } = {}) {
    const members = order.map((position) => tcpPorts[position]);
    engines[index] = await startEngine({
      directory: join(root, String(data)),
      password,
      httpPort: ports[index],
      cluster: { name, tcpPorts: members, index: members.indexOf(tcpPorts[index]) },
    });
  }
  await Promise.all(tcpPorts.map((_, index) => startShard(index)));

  return {
    name,
    urls: engines.map(({ url }) => url),
    /** What a server needs to use it. */
    env: {
      CLICKHOUSE_URL: `${engines[0].url}/corral`,
      CLICKHOUSE_CLUSTER: name,
      CLICKHOUSE_QUERY_USER: engines[0].queryUser.username,
      CLICKHOUSE_QUERY_PASSWORD: engines[0].queryUser.password,
    },
    startShard,
    /** Without warning, as when a machine fails. */
    killShard: (index: number) => engines[index].kill(),
    async stop() {
      await Promise.all(engines.map((engine) => engine.kill()));
      await rm(root, { recursive: true, force: true });
    },
  };
}
