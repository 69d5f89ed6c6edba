import type { LookalikeResult, TrainingResult } from "../../server/shared/lookalikes";
import type { Overlap } from "../../server/shared/overlap";
import { equals, race, rounds, type Setting, type Timings, timed } from "../measure";
import { combine, RuleDealer } from "../rules";

export function overlapOfTen(setting: Setting): Promise<Timings> {
  const { corral } = setting;
  const dealer = new RuleDealer("overlap");
  return rounds(3, async (timings) => {
    const rules = Array.from({ length: 10 }, () =>
      combine("or", [dealer.condition("city", 4), dealer.condition("interests", 2)]),
    );
    const audiences: string[] = [];
    for (const { node } of rules) audiences.push(await corral.saveAudience(node));
    const { regions } = await timed(timings.corral, () =>
      corral.api.post<Overlap>("/overlap", { audiences }),
    );
    const counted = regions
      .map((region) => [region.audiences.reduce((sum, bit) => sum + 2 ** bit, 0), region.count])
      .sort(([left = 0], [right = 0]) => left - right);
    await race(
      setting,
      timings,
      (dialect) => {
        const bits = rules.map((rule, bit) => `if(${rule.where(dialect)}, ${2 ** bit}, 0)`);
        return `SELECT ${bits.join(" + ")} AS region, count() AS users FROM users
          GROUP BY region HAVING region > 0 ORDER BY region`;
      },
      equals(counted),
    );
    for (const id of audiences) await corral.delete(`/audiences/${id}`);
  });
}

/**
 * Trains on all tags and saves the best twentieth of the users. The tags of this data set are
 * independent, so the model is allowed those that define the seed, or it would have nothing to learn.
 */
export function lookalike({ corral, users }: Setting): Promise<Timings> {
  const dealer = new RuleDealer("lookalike");
  const size = Math.floor(users / 20);
  return rounds(3, async (timings) => {
    const seed = await corral.saveAudience(
      combine("and", [dealer.condition("age", 2), dealer.condition("interests", 5)]).node,
    );
    const { id, count } = await timed(timings.corral, async () => {
      const { modelId } = await corral.resultOf<TrainingResult>(
        await corral.api.post("/lookalikes", { seed, useDefiningTags: true }),
      );
      return corral.resultOf<LookalikeResult>(
        await corral.api.post(`/lookalikes/${modelId}/audiences`, { size, name: `Like ${seed}` }),
      );
    });
    equals(size)(count);
    for (const audience of [id, seed]) await corral.delete(`/audiences/${audience}`);
  });
}
