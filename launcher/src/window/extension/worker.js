/**
 * Shows a tab in its window. Unlike every DevTools command that does so, this leaves the window where it is.
 *
 * @param {string} targetId
 */
async function select(targetId) {
  const { debugger: targets, tabs } = Reflect.get(globalThis, "chrome");
  /** @type {{id: string, tabId?: number}[]} */
  const all = await targets.getTargets();
  await tabs.update(all.find((target) => target.id === targetId)?.tabId ?? -1, { active: true });
}

Object.assign(globalThis, { select });
