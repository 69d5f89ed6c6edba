import type { Catalog } from "#kernel/catalog/catalog";
import { CorralError } from "#shared/errors";
import { EventReader } from "../rules/conditions/event-filter";

/** For events that are named outside a rule, where there is no node for an error to point at. */
export function queryReader(catalog: Catalog, now = new Date()): EventReader {
  return new EventReader(catalog, now, (code, params) => {
    throw new CorralError(code, { ...params, node: "query" });
  });
}
