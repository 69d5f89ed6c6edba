import { expect, test } from "vitest";
import { toTiming, toTimingDraft } from "./timing-draft";

test.each([
  [null, { repeat: "never" }],
  ["0 * * * *", { repeat: "hourly" }],
  ["5 0 * * *", { repeat: "daily", time: "00:05" }],
  ["30 18 * * 0", { repeat: "weekly", time: "18:30", weekday: 0 }],
  ["0 6 28 * *", { repeat: "monthly", time: "06:00", day: 28 }],
  ["0 6 31 * *", { repeat: "custom" }],
  ["0 6 1 * 1", { repeat: "custom" }],
  ["*/15 9-17 * * 1-5", { repeat: "custom" }],
])("%s is shown as its choice, and saved unchanged", (cron, choice) => {
  const draft = toTimingDraft({ cron, onChange: true });
  expect(draft).toMatchObject(choice);
  expect(toTiming(draft)).toEqual({ cron, onChange: true });
});
