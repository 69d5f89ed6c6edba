import { SEED } from "./seed";

function announce(): void {
  console.log(`Seed ${SEED}. To replay a file: CORRAL_TEST_SEED=${SEED} npx vitest run FILE`);
}

/** Prints the seed before the tests, and again below their failures. */
export default function setup(): () => void {
  // The workers inherit this, so a commit that is made during the run changes nothing.
  process.env.CORRAL_TEST_SEED = String(SEED);
  announce();
  return announce;
}
