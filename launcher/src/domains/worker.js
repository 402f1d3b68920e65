/** Gives Chrome the rules that block requests, and remembers the hosts that they have blocked. */

const { debugger: devtools, declarativeNetRequest: rules } = Reflect.get(globalThis, "chrome");

/** A page can make up hosts without end. */
const MOST_HOSTS = 100;

/** By tab. A shared worker or a service worker has the tab -1. @type {Map<number, Set<string>>} */
const blockedHosts = new Map();

/** @param {{request: {tabId: number, url: string}}} match */
function remember({ request }) {
  const hosts = blockedHosts.get(request.tabId) ?? new Set();
  if (hosts.size < MOST_HOSTS) hosts.add(new URL(request.url).hostname);
  blockedHosts.set(request.tabId, hosts);
}

/** @param {string[]} allowed @param {string[]} blocked */
async function restrict(allowed, blocked) {
  const lists = [
    ...(allowed.length > 0 ? [{ excludedRequestDomains: allowed }] : []),
    ...(blocked.length > 0 ? [{ requestDomains: blocked }] : []),
  ];
  const resourceTypes = Object.values(rules.ResourceType);
  const conditions = lists.flatMap((list) =>
    ["|http", "|ws"].map((urlFilter) => ({ ...list, urlFilter, resourceTypes })),
  );
  const addRules = conditions.map((condition, index) => ({ id: index + 1, condition, action: { type: "block" } }));
  await rules.updateSessionRules({ addRules });
}

/** The hosts blocked since the last call, except in these tabs. @param {string[]} otherTargets */
async function takeBlocked(otherTargets) {
  /** @type {{id: string, tabId?: number}[]} */
  const targets = await devtools.getTargets();
  const others = targets.filter(({ id }) => otherTargets.includes(id)).map(({ tabId }) => tabId);
  const taken = [...blockedHosts].filter(([tab]) => !others.includes(tab));
  for (const [tab] of taken) blockedHosts.delete(tab);
  return [...new Set(taken.flatMap(([, hosts]) => [...hosts]))];
}

rules.onRuleMatchedDebug.addListener(remember);
Object.assign(globalThis, { restrict, takeBlocked });
