// Reads a report of `aus doctor --json`. Doctor only warns when Chrome takes the keyboard; here that fails.
// @ts-check
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

/** @type {{checks: {area: string, name: string, status: string, detail: string}[]}} */
const { checks } = JSON.parse(readFileSync(process.argv[2] ?? "", "utf8"));
const proofs = checks.filter(({ area, name }) => area === "browser" && /^(page|screenshot|focus)/.test(name));

assert.ok(proofs.some(({ name }) => name.startsWith("focus")));
for (const { name, status, detail } of proofs) assert.equal(status, "ok", `${name}: ${detail}`);
