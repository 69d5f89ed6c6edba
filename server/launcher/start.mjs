// `npm start -- OPTIONS` is `corral serve OPTIONS`, in this process so that signals reach it.
if (process.argv[2] !== "serve") {
  process.argv.splice(2, 0, "serve");
}
await import("./corral.mjs");

export {};
