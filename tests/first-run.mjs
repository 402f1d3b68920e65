// Reads a report of `aus doctor --json`. Doctor only warns when Chrome takes the keyboard; here that fails.
// @ts-check
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

/** @type {{checks: {area: string, name: string, status: string, detail: string}[]}} */
const { checks } = JSON.parse(readFileSync(process.argv[2] ?? "", "utf8"));

for (const name of ["page", "screenshot", "focus"]) {
  const check = checks.find((it) => it.area === "browser" && it.name === name);
  assert.equal(check?.status, "ok", `${name}: ${check?.detail}`);
}
