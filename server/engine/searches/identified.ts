// The `identifier` node. A layer never changes, so each is searched once for some domains or countries.
import type { CatalogIdentifierType, Layer } from "#kernel/catalog/catalog";
import { addressOf } from "#kernel/catalog/layout";
import { RoaringBitmap32 } from "#platform/warehouse/bitmap-states";
import { fieldColumn, layerRows } from "#platform/warehouse/schema";
import { among, raw, type Sql, sql } from "#platform/warehouse/sql";
import { addressesIn } from "../identifiers/addresses";
import { isInCountries } from "../identifiers/countries";
import { holdersOf } from "../identifiers/select";
import { readColumns } from "../resident/columns";
import type { IdentifierCondition } from "../rules/conditions/identifiers";
import { throughLayers } from "../rules/layers";
import type { SetNode } from "../rules/sets";
import { keyOf, rememberUsers, type Search } from "./cache";

/** Only a cell with one @, and nothing but a plain domain after it, is read without the slow search for addresses. */
function isAtDomains(stored: Sql, domains: readonly string[]): Sql {
  const wanted = among("String", domains);
  const tail = sql`substring(${stored}, position(${stored}, '@') + 1)`;
  const address = raw("address");
  return sql`if(position(${stored}, '@') > 0 AND match(${tail}, '^[0-9A-Za-z.-]*[0-9A-Za-z]$'), lower(${tail}) IN ${wanted},
    arrayExists(address -> position(address, '@') > 0 AND lowerUTF8(substringIndex(${address}, '@', -1)) IN ${wanted},
      ${addressesIn(stored)}))`;
}

function selectHolders(layer: Layer, { domains = [], countries }: IdentifierCondition): Sql {
  const column = fieldColumn(layer.field);
  const own = raw("own");
  return countries
    ? sql`SELECT code FROM ${layerRows(layer)} ARRAY JOIN ${column}_canonical AS own WHERE ${isInCountries(own, countries)}`
    : sql`SELECT code FROM ${layerRows(layer)} ARRAY JOIN ${column} AS own WHERE ${isAtDomains(own, domains)}`;
}

async function findInType(
  search: Search,
  { layers }: CatalogIdentifierType,
  condition: IdentifierCondition,
): Promise<SetNode> {
  const { sets, stores, options } = search;
  const found = new Map<Layer, SetNode>();
  for (const layer of layers) {
    const key = keyOf("identifier", addressOf(layer), condition.domains, condition.countries);
    const piece = await rememberUsers(search, key, async () => {
      const holders = new RoaringBitmap32();
      const select = selectHolders(layer, condition);
      await readColumns(stores.warehouse.shards, select, options, (codes) =>
        holders.addMany(codes),
      );
      return holders;
    });
    found.set(layer, sets.given(piece));
  }
  return throughLayers(sets, layers, (layer) => found.get(layer) as SetNode);
}

export async function findIdentified(
  search: Search,
  condition: IdentifierCondition,
): Promise<SetNode> {
  const { sets } = search;
  const { forms, domains, countries } = condition;
  if (!forms) return sets.everyone;
  if (!domains && !countries) return sets.or(forms.map((form) => holdersOf(form, sets, false)));
  return sets.or(await Promise.all(forms.map((form) => findInType(search, form, condition))));
}
