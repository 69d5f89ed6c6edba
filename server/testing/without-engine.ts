// Runs before each test of `npm run check`, which stays quick only while none of them starts an engine.
import { vi } from "vitest";

function refuse(): never {
  throw new Error(
    "This test starts the engine, so it belongs in a file under server/ with no `.unit` in its name.",
  );
}

vi.mock("#platform/warehouse/embedded/supervisor", () => ({ startEngine: refuse }));
vi.mock("./bin", () => ({ startCorral: refuse, serveCorral: refuse }));
