// The embedded ClickHouse: `clickhouse local`, loaded from chDB's library and told to serve HTTP.
import { libchdbPath } from "chdb/libchdb";
import { DataType, load, open } from "ffi-rs";

// The parent holds the other end of stdin, so the engine cannot outlive it. Every acknowledged
// write is already on disk, and an orderly exit would wait for the thread that is serving.
process.stdin.on("close", () => process.kill(process.pid, "SIGKILL")).resume();

const library = "chdb";
const commandLine = ["clickhouse", ...process.argv.slice(2)];
open({ library, path: libchdbPath() });

// After a fatal error the engine's own handlers keep it up, refusing everything, which delays the restart.
load({
  library,
  funcName: "chdb_set_signal_handlers_enabled",
  retType: DataType.Void,
  paramsType: [DataType.I32],
  paramsValue: [0],
});

const result = await load({
  library,
  funcName: "chdb_query_cmdline",
  retType: DataType.External,
  paramsType: [DataType.I32, DataType.StringArray],
  paramsValue: [commandLine.length, commandLine],
  runInNewThread: true,
});

// A result without an error holds a null pointer, which must not be read as text.
const errorCall = { library, funcName: "chdb_result_error", paramsValue: [result] };
if (load({ ...errorCall, retType: DataType.U64, paramsType: [DataType.External] })) {
  const error = load({ ...errorCall, retType: DataType.String, paramsType: [DataType.External] });
  process.stderr.write(`${error}\n`, () => process.kill(process.pid, "SIGKILL"));
} else {
  process.kill(process.pid, "SIGKILL");
}
