// What people type where a form wants an identifier that they will not give. Such a value may well reach somebody, so
// packages keep it, but it says nothing about who is who.
import { reachesSomeone } from "#engine/identifiers/placeholders";
import type { CatalogIdentifierType } from "#kernel/catalog/catalog";
import { among, type Sql, sql } from "#platform/warehouse/sql";

/** Without dots, hyphens and underscores. */
const MAILBOXES = `
  none no na n/a nil null nan undefined unknown empty blank missing notprovided notavailable declined refused
  noemail nomail noone nobody noname noreply donotreply anonymous anon guest customer walkin
  test testing dummy fake sample example placeholder email asdf xxx deleted redacted`
  .trim()
  .split(/\s+/);

const RUNS_OF_DIGITS = ["123456789", "1234567890", "12345678", "987654321", "13800138000"];

function isOneCharacter(text: Sql): Sql {
  return sql`replaceAll(${text}, substring(${text}, 1, 1), '') = ''`;
}

/** A test of the columns of `selectIdentifiers`. */
export function isJunk(type: CatalogIdentifierType): Sql {
  const isPlaceholder = sql`NOT ${reachesSomeone(sql`received`, type.hash)}`;
  if (type.hash) return isPlaceholder;
  if (type.key === "email") {
    const mailbox = sql`replaceRegexpAll(splitByChar('@', canonical)[1], '[._-]', '')`;
    return sql`(NOT match(canonical, '^[^@]+@[^@]+[.][^@]+$') OR ${mailbox} IN ${among("String", MAILBOXES)})`;
  }
  if (type.form === "phone") {
    const isRun = sql`arrayExists(run -> endsWith(canonical, run), ${among("String", RUNS_OF_DIGITS)})`;
    return sql`(${isOneCharacter(sql`right(canonical, 8)`)} OR ${isRun})`;
  }
  const bare = sql`replaceRegexpAll(canonical, '[-:]', '')`;
  return sql`(${isPlaceholder} OR (length(${bare}) >= 8 AND ${isOneCharacter(bare)}) OR lower(canonical) IN ('n/a', 'na', '-', '?'))`;
}
