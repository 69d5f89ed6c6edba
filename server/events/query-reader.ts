import type { Catalog } from "../catalog/catalog";
import { EventReader } from "../rules/events/filter";
import { CorralError } from "../shared/errors";

/** For events that are named outside a rule, where there is no node for an error to point at. */
export function queryReader(catalog: Catalog, now = new Date()): EventReader {
  return new EventReader(catalog, now, (code, params) => {
    throw new CorralError(code, { ...params, node: "query" });
  });
}
