export const IMPORT_LIMITS = {
  uploadBytes: 64 * 2 ** 30,
  columns: 1000,
  idBytes: 512,
  valueBytes: 4096,
  valuesPerTag: 20_000_000,
} as const;
