// What the installer puts in a DSH profile, beside a link named `adapter`. DSH does not boot while a listed bundle is
// missing, so the listed one lives in the profile and outlasts a suite home that is deleted by hand.

export const name = "aus";
export const inject = ["tools"];

/** @param {import("@deepseek-ai/cordis").Context} ctx */
export async function apply(ctx) {
  const adapter = await import(new URL("adapter/index.js", import.meta.url).href).catch((error) => {
    process.stderr.write(`aus: the suite did not load. Run \`aus install\` or \`aus uninstall\`. ${error}\n`);
  });
  await adapter?.apply(ctx);
}
