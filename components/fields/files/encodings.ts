const COMMON_ENCODINGS = [
  { value: "utf-8", label: "UTF-8" },
  { value: "gb18030", label: "GB18030 (GBK)" },
  { value: "big5", label: "Big5" },
  { value: "shift_jis", label: "Shift_JIS" },
  { value: "euc-kr", label: "EUC-KR" },
  { value: "windows-1250", label: "Windows-1250" },
  { value: "windows-1251", label: "Windows-1251" },
  { value: "windows-1252", label: "Windows-1252" },
  { value: "utf-16le", label: "UTF-16LE" },
  { value: "utf-16be", label: "UTF-16BE" },
];

/** The API takes any encoding of the WHATWG standard, so the current one may not be a common one. */
export function encodingOptions(current: string | undefined): { value: string; label: string }[] {
  return !current || COMMON_ENCODINGS.some(({ value }) => value === current)
    ? COMMON_ENCODINGS
    : [...COMMON_ENCODINGS, { value: current, label: current }];
}
