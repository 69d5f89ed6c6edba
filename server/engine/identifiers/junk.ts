// What people type where a form wants an identifier that they will not give. Such a value may well reach somebody, so
// packages keep it, but it says nothing about who is who.
import { type CatalogIdentifierType, plainKeyOf } from "#kernel/catalog/catalog";
import type { Transaction } from "#platform/db/types";
import { among, array, join, raw, type Sql, sql } from "#platform/warehouse/sql";
import { hashSchema } from "#shared/identifiers";
import { digestOf, toHex } from "./digests";
import { reachesSomeone } from "./placeholders";

const words = (text: string): string[] => text.trim().split(/\s+/);

/** Ways of saying that there is no address. They are junk on either side of the `@`. */
const NO_ADDRESS = words(`
  none null undefined unknown notprovided notavailable noemail nomail noaddress
  keine keinemail keineemail sincorreo sinemail notiene naotem sememail pasdemail meiyou`);

/** Junk at any domain, whatever dots, hyphens and underscores they are written with. */
const MAILBOXES = [
  ...NO_ADDRESS,
  ...words(`
    no na n/a empty missing declined refused nobody noname noreply donotreply anonymous anon guest customer walkin
    test testing dummy fake example placeholder asdf qwerty xxx deleted redacted`),
];

/** Junk with a number too, as in `test1@…`. The shorter words are not: `na1990@…` is somebody's name and year. */
const NUMBERED = `^(${[...NO_ADDRESS, ...words("test testing dummy fake asdf")].join("|")})[0-9]+$|^x{3,}$`;

/** Also names, or usual at a domain of one's own, as in `nan@her-firm.com`. They are junk only at `DOMAINS`. */
const DOUBTFUL = words(
  "nan nil blank sample noone email mail abc asd aaa xyz 123 1234 12345 123456",
);

/** Where made-up addresses usually are: the large providers, and names that are made up themselves. */
const DOMAINS = words(`
  example.com example.org example.net test.com email.com mail.com domain.com none.com noemail.com nomail.com
  no.com na.com null.com unknown.com fake.com dummy.com abc.com asd.com asdf.com aaa.com xxx.com xyz.com 123.com
  gmail.com yahoo.com hotmail.com outlook.com aol.com icloud.com qq.com 163.com 126.com`);

const RUNS_OF_DIGITS = ["123456789", "1234567890", "12345678", "987654321", "13800138000"];
const NO_VALUE = ["n/a", "na", "-", "?"];

function isOneCharacter(text: Sql): Sql {
  return sql`replaceAll(${text}, substring(${text}, 1, 1), '') = ''`;
}

function isJunkAddress(): Sql {
  const written = sql`splitByChar('@', canonical)[1]`;
  const domain = sql`splitByChar('@', canonical)[2]`;
  const mailbox = sql`replaceRegexpAll(${written}, '[._-]', '')`;
  const site = sql`replaceAll(splitByChar('.', ${domain})[1], '-', '')`;
  // `n.a@…` and `a.non@…` are how firms write initials.
  const hasInitial = sql`match(${written}, '^[a-z][._-]')`;
  const isListed = sql`${mailbox} IN ${among("String", MAILBOXES)}`;
  const isDoubtful = sql`(${isListed} OR ${mailbox} IN ${among("String", DOUBTFUL)})`;
  return sql`(NOT match(canonical, '^[^@]+@[^@]+[.][^@]+$')
    OR (${isListed} AND NOT ${hasInitial}) OR match(${mailbox}, ${NUMBERED})
    OR ${site} IN ${among("String", NO_ADDRESS)}
    OR (${isDoubtful} AND (${domain} IN ${among("String", DOMAINS)} OR ${site} = ${mailbox}))
    OR ${isOneCharacter(sql`concat(${mailbox}, ${site})`)})`;
}

const each = (texts: readonly string[]): Sql => sql`arrayJoin(${array("String", texts)})`;

/** A digest shows no pattern, so it is compared with those of the usual junk, which this selects as `text`. */
function selectUsualJunk(type: CatalogIdentifierType): Sql {
  if (plainKeyOf(type) === "email") {
    const mailboxes = [...MAILBOXES, ...DOUBTFUL, "no-reply", "no-email", "no.email", "no_email"];
    const whole = [...NO_ADDRESS, ...NO_VALUE, "a@a.com", "x@x.com", "1@1.com"];
    return sql`SELECT concat(${each(mailboxes)}, '@', ${each(DOMAINS)}) AS text UNION ALL SELECT ${each(whole)}`;
  }
  const repeated = (characters: string, lengths: number[]): string[] =>
    [...characters].flatMap((character) => lengths.map((length) => character.repeat(length)));
  if (plainKeyOf(type) === "phone") {
    const endings = [...RUNS_OF_DIGITS, ...repeated("0123456789", [8, 9, 10, 11])];
    // Each calling code, and China's with the first two digits of a mobile number.
    const starts = sql`arrayJoin(arrayConcat([''], arrayMap(code -> toString(code), arrayConcat(range(1, 1000), range(8613, 8620)))))`;
    return sql`SELECT concat(${each(["", "+"])}, ${starts}, ${each(endings)}) AS text`;
  }
  const grouped = repeated("1fF", [32]).map((text) =>
    text.replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-"),
  );
  const texts = [...NO_VALUE, "N/A", "NA", ...grouped, ...repeated("19fF", [15, 16, 32])];
  return sql`SELECT ${each(texts)} AS text`;
}

/** A test of the columns of `selectIdentifiers`. */
export function isJunk(type: CatalogIdentifierType): Sql {
  const isPlaceholder = sql`NOT ${reachesSomeone(sql`received`, type.hash)}`;
  if (type.hash) {
    const digest = toHex(digestOf(type.hash, raw("text")));
    return sql`(${isPlaceholder} OR lower(canonical) IN (SELECT ${digest} FROM (${selectUsualJunk(type)})))`;
  }
  if (type.key === "email") return isJunkAddress();
  if (type.form === "phone") {
    const isRun = sql`arrayExists(run -> endsWith(canonical, run), ${among("String", RUNS_OF_DIGITS)})`;
    return sql`(${isOneCharacter(sql`right(canonical, 8)`)} OR ${isRun})`;
  }
  const bare = sql`replaceRegexpAll(canonical, '[-:]', '')`;
  return sql`(${isPlaceholder} OR (length(${bare}) >= 8 AND ${isOneCharacter(bare)}) OR lower(canonical) IN ${among("String", NO_VALUE)})`;
}

/** For the values of a type that an admin has blocked: a test of `canonical` in each of that type's forms. */
export async function testOfBlocking(
  db: Transaction,
  type: CatalogIdentifierType,
): Promise<(form: CatalogIdentifierType) => Sql> {
  const blocked = await db.blockedValue.findMany({ where: { type: type.key } });
  const digests = blocked.flatMap((row) => row.digests);
  const canonical = raw("canonical");
  return ({ hash }) => {
    if (digests.length === 0) return sql`false`;
    const forms = hash
      ? [sql`lower(canonical)`]
      : hashSchema.options.map((own) => toHex(digestOf(own, canonical)));
    const tests = forms.map((form) => sql`${form} IN ${among("String", digests)}`);
    return sql`(${join(tests, " OR ")})`;
  };
}
