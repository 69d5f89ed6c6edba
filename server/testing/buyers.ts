// Fixed example users, with traits planted for a lookalike model to find.
import { hash } from "node:crypto";

const random = (...salt) => hash("md5", salt.join(), "buffer").readUInt32BE() / 2 ** 32;

/** Buying follows the city, middle age and tea. The shop and the coin are noise. */
export const users = Array.from({ length: 4000 }, (_, index) => {
  const pick = (name, values) => values[Math.floor(random(index, name) * values.length)];
  const city = pick("city", ["Oslo", "Lima", "Rome", "Roma", ""]);
  const age = 18 + Math.floor(random(index, "age") * 60);
  const likes = ["tea", "jazz", "golf"].filter((like) => random(index, like) < 0.3);
  const logOdds =
    -4 + 2.5 * city.startsWith("Rom") + 2 * (age >= 40 && age < 55) + 1.5 * likes.includes("tea");
  const buyer = random(index, "buyer") < 1 / (1 + Math.exp(-logOdds));
  const noise = { shop: pick("shop", [..."abcdefgh"]), coin: pick("coin", ["heads", "tails"]) };
  return { id: `u${index}`, city, age, likes, buyer, ...noise };
});
