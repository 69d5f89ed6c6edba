/** Adds the checks that repeat others in a second setting, and would take CI past its time limit. */
export const IS_THOROUGH = Boolean(process.env.CORRAL_TEST_THOROUGH);
