/** Runs the steps in turn. One that keeps failing must not stop the rest, so failures are thrown at the end. */
export async function runEveryStep(steps: readonly (() => Promise<unknown>)[]): Promise<void> {
  const failures: unknown[] = [];
  for (const step of steps) {
    try {
      await step();
    } catch (error) {
      failures.push(error);
    }
  }
  if (failures.length > 1) throw new AggregateError(failures, `${failures.length} steps failed`);
  if (failures.length > 0) throw failures[0];
}
