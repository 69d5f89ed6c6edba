// The order of the code. A wing imports only wings above it, and a feature only features to its left.
// A wing's own files come before its features. docs/architecture.md says what each wing is for.

/** @type {Record<string, Record<string, string>>} */
export const LAYOUT = {
  server: {
    shared: "",
    platform: "runtime config files db warehouse",
    kernel: "actor masking catalog procedure audit jobs tasks webhooks uploads allocations",
    engine:
      "rules resident dictionary persons identifiers event-store searches counts user-sql layers",
    library: "lineage personal suppression tags audiences priorities users",
    ingest:
      "formats connectors source-records quality withdrawals publishing imports events behaviours recipes formulas identity sources lookups connections",
    activation: "presets snapshots packages deliveries links platforms destinations syncs",
    insight: "tgi overlap lookalikes lift movement event-analyses metrics",
    admin: "accounts privacy scheduler sample workspace operations",
    main: "boot http cli",
  },
  components: {
    ui: "charts jobs tabs",
    fields: "values files timing audiences events tags rules",
    ingest: "connections quality imports events recipes behaviours rfm formulas sources lookups",
    activation: "presets links packages snapshots destinations syncs deliveries",
    library: "tags identity users audiences priorities canvas",
    insight: "sheet tgi overlap rfm lookalikes lift event-analyses movement metrics",
    admin: "accounts workspace privacy scheduler operations audit webhooks jobs",
    shell: "auth home i18n",
  },
};
