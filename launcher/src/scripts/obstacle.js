/** A fact about the page that keeps a request from being met. Core has the same list, and the words for each. */
export class Obstacle extends Error {
  /** @param {string} kind @param {Record<string, unknown>} [facts] */
  constructor(kind, facts) {
    super(kind);
    this.facts = { kind, ...facts };
  }
}
