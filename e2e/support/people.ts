import { createHash } from "node:crypto";

export const HOSTILE = "<img src=x onerror=alert(1)>";

const CITIES = ["Lyon", "Porto", "北京", "Accra", HOSTILE, ""];
const DAY_MS = 86_400_000;

/** Synthetic users, the same on every run. Tests filter this array to know what to expect. */
export const people = Array.from({ length: 3000 }, (_, index) => {
  const dice = createHash("sha256").update(String(index)).digest();
  const city = CITIES[dice[0] % CITIES.length];
  return {
    id: String(index).padStart(6, "0"),
    email: dice[1] < 190 ? `Person${index}@Example.com` : "",
    city,
    age: 18 + (dice[2] % 60),
    plan: dice[3] < (city === "Lyon" ? 170 : 50) ? "gold" : "basic",
    churned: dice[4] < 64,
    // Far from the 30-day limit, whatever the time zone and however long the test runs.
    daysSinceVisit: dice[5] < 80 ? 5 + (dice[6] % 15) : 40 + dice[6],
    street: `Street ${dice[7]}`,
  };
});

export const countOf = (keep: (person: (typeof people)[number]) => unknown): number =>
  people.filter(keep).length;

export const peopleCsv = [
  "id,email,city,age,plan,churned,visited,street",
  ...people.map(({ id, email, city, age, plan, churned, daysSinceVisit, street }) => {
    const visited = new Date(Date.now() - daysSinceVisit * DAY_MS).toISOString().slice(0, 10);
    return [id, email, city, age, plan, churned ? "yes" : "no", visited, street].join(",");
  }),
].join("\n");
