import { Command } from "commander";
import type { LookalikeModel, LookalikeResult, TrainingResult } from "#shared/lookalikes";
import { runJob } from "../client/follow-job";
import { collect, openSession, parseCount } from "../client/session";
import { formatCount, formatShare, table } from "../client/terminal";

interface Options {
  size: number;
  name: string;
  replace?: boolean;
  negatives?: string;
  pool?: string;
  excludeTag?: string[];
  useDefiningTags?: boolean;
}

function describe({ name, count }: LookalikeResult, model: LookalikeModel): string[] {
  const [auc, low, high] = [model.auc, model.aucLow, model.aucHigh].map((each) => each.toFixed(3));
  const factors = table(model.factors.slice(0, 10), [
    { heading: "TAG", cell: ({ tag }) => tag },
    { heading: "VALUE", cell: ({ value, label }) => label ?? value },
    { heading: "ODDS", cell: ({ oddsRatio }) => `×${oddsRatio.toFixed(2)}`, numeric: true },
    { heading: "SEED", cell: ({ seedShare }) => formatShare(seedShare), numeric: true },
    { heading: "OTHERS", cell: ({ otherShare }) => formatShare(otherShare), numeric: true },
  ]);
  return [
    `Saved “${name}” with ${formatCount(count)} members.`,
    `Held-out AUC: ${auc} (95% interval ${low} to ${high}).`,
    ...(model.betterThanChance ? ["", ...factors] : []),
  ];
}

export const lookalikeCommand: Command = new Command("lookalike")
  .description("save the users who most resemble a seed audience")
  .argument("<audience>", "the seed, by name or ID")
  .requiredOption("--size <N>", "how many users", parseCount)
  .requiredOption("--name <name>", "of the new audience")
  .option("--replace", "give an earlier lookalike of that name these members instead")
  .option("--negatives <audience>", "users to differ from (default: everyone else)")
  .option("--pool <audience>", "where to choose from (default: everyone)")
  .option("--exclude-tag <key>", "a tag not to learn from (repeatable)", collect)
  .option("--use-defining-tags", "also learn from the tags that define the seed or the negatives")
  .action(async (seed: string, options: Options, command: Command) => {
    const { size, name, replace, excludeTag: excludeTags, ...choices } = options;
    const { api, report } = openSession(command);
    const run = async <Result>(path: string, body: object): Promise<Result> =>
      (await runJob<Result>(api, path, body)).result;

    const { modelId } = await run<TrainingResult>("/lookalikes", { seed, excludeTags, ...choices });
    const saved = await run<LookalikeResult>(`/lookalikes/${modelId}/audiences`, {
      size,
      name,
      replace,
    });
    const model = await api.get<LookalikeModel>(`/lookalikes/${modelId}`);
    const { aucLow, aucHigh, betterThanChance, curve, factors } = model;
    report({ ...saved, aucLow, aucHigh, betterThanChance, curve, factors }, () =>
      describe(saved, model),
    );
  });
