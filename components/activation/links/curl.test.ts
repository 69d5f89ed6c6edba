import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { curlLine } from "./curl";

test("a shell reads the file name and the address as they are", () => {
  const [url, fileName] = [
    "http://localhost/p/t/a'b.txt?x=1&y=2",
    "-it's $(echo 人群) `echo x`.txt",
  ];
  const line = curlLine(url, fileName).replace(/^curl/, "printf '%s\\n'");
  const words = execFileSync("sh", ["-c", line], { encoding: "utf8" }).trimEnd().split("\n");
  expect(words).toEqual(["--fail", "--output", `./${fileName}`, url]);
});
