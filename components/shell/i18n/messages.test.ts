import { IntlMessageFormat } from "intl-messageformat";
import { expect, test } from "vitest";
import { chooseLocale } from "../../ui/locale";
import { messages } from "./messages";

function flatten(texts, prefix = "") {
  return Object.entries(texts).flatMap(([key, text]) =>
    typeof text === "string" ? [[prefix + key, text]] : flatten(text, `${prefix}${key}.`),
  );
}

function argumentsOf(elements) {
  return elements.flatMap((element) => [
    ...(element.type === 0 || element.value === undefined ? [] : [element.value]),
    ...argumentsOf(element.children ?? []),
    ...Object.values(element.options ?? {}).flatMap((option) => argumentsOf(option.value)),
  ]);
}

function shapeOf(locale) {
  return Object.fromEntries(
    flatten(messages[locale]).map(([key, text]) => [
      key,
      new Set(argumentsOf(new IntlMessageFormat(text, locale).getAst())),
    ]),
  );
}

test("English and Chinese have the same keys and take the same arguments", () => {
  expect(shapeOf("zh")).toEqual(shapeOf("en"));
});

test("the reader's choice comes before the browser's languages", () => {
  expect(chooseLocale("en", "zh-CN,zh;q=0.9")).toBe("en");
  expect(chooseLocale(undefined, "fr-FR, zh-CN;q=0.8, en;q=0.5")).toBe("zh");
  expect(chooseLocale("xx", null)).toBe("en");
});
