/** A message in both languages, in ICU syntax. `status` is the HTTP status when it is an error. */
export interface NoticeText {
  readonly status?: 400 | 401 | 403 | 404 | 405 | 409 | 410 | 413 | 415 | 422 | 429 | 500 | 503;
  readonly en: string;
  readonly zh: string;
}

export type NoticeTexts = Readonly<Record<string, NoticeText>>;
