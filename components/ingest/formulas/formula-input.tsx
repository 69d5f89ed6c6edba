import { Combobox, Group, Text, Textarea, useCombobox } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { FORMULA_LIMITS, isKeyword } from "@/server/shared/formulas";
import { noticeOf, useNotice } from "../../ui/use-notice";
import classes from "./formula-input.module.css";
import { findCompletion, findProblem } from "./places";
import { useSuggestions } from "./use-suggestions";

interface FormulaInputProps {
  value: string;
  /** The key of the tag that it is for, which is not offered. */
  ownKey: string | undefined;
  /** Why this very text was refused. */
  error: unknown;
  onChange(value: string): void;
}

export function FormulaInput({ value, ownKey, error, onChange }: FormulaInputProps): ReactNode {
  const t = useTranslations("formulas");
  const { errorText } = useNotice();
  const field = useRef<HTMLTextAreaElement>(null);
  // Set only by typing, so that moving through the text opens no list.
  const [caret, setCaret] = useState<number>();
  const completion = caret === undefined ? undefined : findCompletion(value, caret);
  const suggestions = useSuggestions(completion, ownKey);
  const combobox = useCombobox({
    opened: suggestions.length > 0,
    onOpenedChange: (isOpen) => !isOpen && setCaret(undefined),
  });
  const listed = suggestions.map(({ text }) => text).join();
  // After a word such as END, Enter is meant to begin a line.
  const isWhole = isKeyword(completion?.typed ?? "");
  const { resetSelectedOption, selectFirstOption } = combobox;
  useEffect(() => {
    if (listed && !isWhole) selectFirstOption();
    else resetSelectedOption();
  }, [listed, isWhole, resetSelectedOption, selectFirstOption]);

  function accept(place: number): void {
    const suggestion = suggestions[place];
    if (!completion || !suggestion) return;
    const { text, caret: within } = suggestion;
    const rest = value.slice(completion.to);
    const pastBracket =
      completion.subscript && rest.startsWith("]") ? (rest.startsWith("]['") ? 3 : 1) : 0;
    const next = completion.from + (within ?? text.length + pastBracket);
    // The field must hold the new text before the caret can be put into it.
    flushSync(() => {
      onChange(value.slice(0, completion.from) + text + rest);
      setCaret(within !== undefined || pastBracket > 1 ? next : undefined);
    });
    field.current?.setSelectionRange(next, next);
  }

  // A name that is still being completed is not yet a mistake.
  const refusal = suggestions.length === 0 && error;
  const notice = noticeOf(refusal);
  const problem = notice && findProblem(value, notice);
  const marked = (input: ReactNode): ReactNode => (
    <div className={classes.frame}>
      {input}
      {problem && (
        <div className={classes.marks} aria-hidden>
          {value.slice(0, problem.from)}
          <mark>{value.slice(problem.from, problem.to)}</mark>
          {value.slice(problem.to)}
        </div>
      )}
    </div>
  );

  return (
    <Combobox
      store={combobox}
      position="bottom-start"
      width={460}
      onOptionSubmit={(place) => accept(Number(place))}
    >
      <Combobox.Target withKeyboardNavigation={suggestions.length > 0}>
        <Textarea
          ref={field}
          autosize
          minRows={3}
          spellCheck={false}
          maxLength={FORMULA_LIMITS.length}
          label={t("formula")}
          description={t("formulaHint")}
          error={refusal ? errorText(refusal) : undefined}
          inputContainer={marked}
          value={value}
          onChange={({ currentTarget }) => {
            onChange(currentTarget.value);
            setCaret(currentTarget.selectionStart);
          }}
          onKeyDown={({ key }) =>
            /^(ArrowLeft|ArrowRight|Home|End)$/.test(key) && setCaret(undefined)
          }
          onClick={() => setCaret(undefined)}
          onBlur={() => setCaret(undefined)}
        />
      </Combobox.Target>
      <Combobox.Dropdown>
        <Combobox.Options aria-label={t("suggestions")}>
          {suggestions.map(({ label, note, text }, place) => (
            <Combobox.Option key={text} value={String(place)}>
              <Group gap="xs" wrap="nowrap">
                <Text inherit ff="monospace" truncate>
                  {label}
                </Text>
                <Text size="xs" c="inherit" flex={1} ta="right" truncate>
                  {note}
                </Text>
              </Group>
            </Combobox.Option>
          ))}
        </Combobox.Options>
      </Combobox.Dropdown>
    </Combobox>
  );
}
