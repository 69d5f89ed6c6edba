// SQL that reads the text of a cell.
import { CURRENCY_CODES, CURRENCY_WORDS, SIGN_PREFIXES } from "#shared/currencies";
import { NO_SPELLINGS, UNSET_DAY, YES_SPELLINGS } from "#shared/values";
import { among, array, raw, type Sql, sql } from "./sql";

const SPACE = String.raw`[\s\v\p{Zs}\x{FEFF}\x{2028}\x{2029}]`;

/** Drops the same outer spaces as JavaScript's `trim`. Plain ASCII ends, the usual case, skip the slow search. */
export function trimmed(cell: Sql): Sql {
  return sql`if(
    (ascii(${cell}) BETWEEN 33 AND 126 AND ascii(right(${cell}, 1)) BETWEEN 33 AND 126) OR empty(${cell}),
    ${cell}, replaceRegexpAll(${cell}, ${`^${SPACE}+|${SPACE}+$`}, ''))`;
}

export function isMissing(text: Sql): Sql {
  return sql`(empty(${text}) OR ${text} = 'NULL' OR ${text} = 'null' OR ${text} = '\\\\N')`;
}

export const NOT_APPLICABLE = ["na", "n/a", "#n/a", "nan", "nat", "-"];

/**
 * Whether the text, such as "N/A", means no value in a number, date or yes/no column. In a column of choices it is
 * a value: "NA" is Namibia.
 */
export function isNotApplicable(text: Sql): Sql {
  return sql`(lower(${text}) IN ${among("String", NOT_APPLICABLE)} OR ${isUnsetDay(text)})`;
}

function isUnsetDay(text: Sql): Sql {
  return sql`(position(${text}, '00') > 0 AND match(${text}, ${UNSET_DAY.source}))`;
}

/** The SQL twin of `foldName`. */
export function folded(text: Sql): Sql {
  return sql`lowerUTF8(normalizeUTF8NFC(${text}))`;
}

/** A spreadsheet or data frame took the ID for a number and wrote `17850.0`. */
export function hasZeroFraction(text: Sql): Sql {
  return sql`((endsWith(${text}, '.0') OR endsWith(${text}, '.00')) AND match(${text}, '^[0-9]+[.]00?$'))`;
}

export function withoutZeroFraction(text: Sql): Sql {
  return sql`if(${hasZeroFraction(text)}, left(${text}, position(${text}, '.') - 1), ${text})`;
}

/** A spreadsheet rounded the ID to `1.23E+17`, and the digits are gone. */
export function isRounded(text: Sql): Sql {
  const mayBeRounded = sql`(position(${text}, '+') > 2 OR position(${text}, '.') = 2)`;
  return sql`(${mayBeRounded} AND match(${text}, '^[0-9]([.,][0-9]+[eE][+]?|[eE][+])[0-9]+$'))`;
}

export function hasLineBreak(text: Sql): Sql {
  return sql`(position(${text}, '\\n') > 0 OR position(${text}, '\\r') > 0)`;
}

/**
 * Digits that are a code rather than an amount: a postcode with leading zeros, a phone number, or an article's
 * number such as 12E3, which no program writes for 12,000.
 */
export function looksLikeCode(text: Sql): Sql {
  return sql`match(${text}, '^(0[0-9]+|[+][0-9]{7,}|[0-9]+E[0-9]+|[0-9]{2,}e[0-9]+)$')`;
}

export function asYesNo(text: Sql): Sql {
  return sql`multiIf(lower(${text}) IN ${among("String", YES_SPELLINGS)}, 1,
    lower(${text}) IN ${among("String", NO_SPELLINGS)}, 0, NULL)`;
}

/** Chinese and Japanese input methods type digits and their punctuation at full width. */
export function withNarrowDigits(text: Sql): Sql {
  return sql`translateUTF8(toValidUTF8(${text}), ${"０１２３４５６７８９．，－＋／％："}, ${"0123456789.,-+/%:"})`;
}

/** A code stands apart from its amount, unless that has cents: "CNY2024" is a campaign. */
const CURRENCY_CODE = String.raw`^([+-]?)(?:${CURRENCY_CODES})(?:${SPACE}|([\d,]+\.\d\d$))|${SPACE}?(?:${CURRENCY_CODES})$`;

/** The text without a currency or percent sign, and with a plain minus in front. */
export function withoutUnits(text: Sql): Sql {
  const units = String.raw`^([+-]?)(?:${SIGN_PREFIXES})?\p{Sc}${SPACE}?|${SPACE}?(?:[\p{Sc}%]|${CURRENCY_WORDS})$`;
  const uncoded = sql`replaceRegexpOne(${text}, ${CURRENCY_CODE}, ${"\\1\\2"})`;
  const signed = sql`replaceRegexpOne(replaceOne(${uncoded}, '−', '-'), ${String.raw`^\((\p{Sc}.*|.*[.,].*)\)$`}, '-\\\\1')`;
  const minusFirst = sql`replaceRegexpOne(${signed}, '^([0-9][0-9.,]*)-$', '-\\\\1')`;
  return sql`replaceRegexpOne(${minusFirst}, ${units}, '\\\\1')`;
}

/**
 * Whether the text is digits with at most a minus and a decimal point, which `asNumber` reads as they stand. Three
 * places are not plain, since `1.234` may be a thousand and more.
 */
export function isPlainNumber(text: Sql): Sql {
  return sql`match(${text}, '^-?[0-9]{1,30}(?:[.](?:[0-9]{1,2}|[0-9]{4,30}))?$')`;
}

/** The exact number, or NULL, reading `mark` as the decimal mark and the other one as grouping thousands. */
export function asNumber(text: Sql, mark: "." | ","): Sql {
  const grouping = String.raw`[${mark === "." ? "," : "."}'’\p{Zs}]`;
  const whole = String.raw`\d+|[1-9]\d{0,2}(${grouping}\d{3})+`;
  const pattern = String.raw`^[+-]?((${whole})([${mark}]\d+)?|[${mark}]\d+)([eE][+-]?\d{1,2})?$`;
  const plain = sql`replaceOne(replaceRegexpAll(${text}, ${grouping}, ''), ',', '.')`;
  // The engine would cut off the places past the 38th, and so change the number.
  const places = sql`length(extract(${plain}, '[.]([0-9]*[1-9])')) - toInt32OrZero(extract(${plain}, '[eE]([+-]?[0-9]+)$'))`;
  return sql`if(match(${text}, ${pattern}) AND ${places} <= 38, toDecimal256OrNull(${plain}, 38), NULL)`;
}

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const MONTH = `((?:${MONTHS.join("|")})[a-z]{0,6})\\.?`;
export const DAYS_FROM_JULIAN_EPOCH = 40_587;
const SERIAL_OF_1970 = 25_569;

/** Days since 1970, or NULL if the parts, which are text, are not a real day. */
function dayFrom(year: Sql, month: Sql, day: Sql): Sql {
  // Two-digit years are read as spreadsheets read them.
  const fullYear = sql`if(length(${year}) = 2, concat(if(${year} < '30', '20', '19'), ${year}), ${year})`;
  const text = sql`concat(${fullYear}, '-', leftPad(${month}, 2, '0'), '-', leftPad(${day}, 2, '0'))`;
  return sql`(toModifiedJulianDayOrNull(${text}) - ${raw(DAYS_FROM_JULIAN_EPOCH)})`;
}

function dayByPattern(
  text: Sql,
  pattern: string,
  order: [year: number, month: number, day: number],
): Sql {
  const groups = sql`extractGroups(${text}, ${`(?i)^${pattern}$`})`;
  const group = (position: number): Sql => sql`${groups}[${raw(position)}]`;
  const month = pattern.includes(MONTH)
    ? sql`toString(indexOf(${array("String", MONTHS)}, lower(left(${group(order[1])}, 3))))`
    : group(order[1]);
  return dayFrom(group(order[0]), month, group(order[2]));
}

/** A date, without a time, whose spelling leaves no doubt. */
export function asDay(text: Sql): Sql {
  return sql`coalesce(
    ${dayByPattern(text, String.raw`(\d{4})(?:[-/]|\. ?| ?[年년] ?)(\d\d?)(?:[-/]|\. ?| ?[月월] ?)(\d\d?)(?: ?[日号일]|\.)?`, [1, 2, 3])},
    ${dayByPattern(text, String.raw`(\d{4})[-/ ]${MONTH}[-/ ](\d\d?)`, [1, 2, 3])},
    ${dayByPattern(text, String.raw`(\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?${MONTH}[-/, ]? ?(\d{4}|\d\d)`, [3, 2, 1])},
    ${dayByPattern(text, String.raw`${MONTH} (\d\d?)(?:st|nd|rd|th)?,? (\d{4})`, [3, 1, 2])})`;
}

/** `05/03/2024`, in the given order. */
export function asOrderedDay(text: Sql, order: "dmy" | "mdy"): Sql {
  const positions: [number, number, number] = order === "dmy" ? [3, 2, 1] : [3, 1, 2];
  return sql`coalesce(
    ${dayByPattern(text, String.raw`(\d\d?)[-/.](\d\d?)[-/.](\d{4})`, positions)},
    ${dayByPattern(text, String.raw`(\d\d?)/(\d\d?)/(\d\d)`, positions)})`;
}

/** `20240305`, which is a number unless the column is known to hold dates. */
export function asCompactDay(text: Sql): Sql {
  return dayByPattern(text, String.raw`(\d{4})(\d\d)(\d\d)`, [1, 2, 3]);
}

/** `45356`, as a spreadsheet counts days. It too is a number unless the column is known to hold dates. */
export function asSerialDay(text: Sql): Sql {
  return sql`if(match(${text}, '^[1-9][0-9]{4}([.,][0-9]+)?$'), toInt32OrZero(left(${text}, 5)) - ${raw(SERIAL_OF_1970)}, NULL)`;
}

export function dayText(days: Sql): Sql {
  return sql`fromModifiedJulianDay(toInt32(${days}) + ${raw(DAYS_FROM_JULIAN_EPOCH)})`;
}
