// Finding and making elements. Names from a scene only ever become `textContent`.

export const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
export const input = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (byId(id));
export const select = (/** @type {string} */ id) => /** @type {HTMLSelectElement} */ (byId(id));
export const canvas = (/** @type {string} */ id) => /** @type {HTMLCanvasElement} */ (byId(id));
export const contextOf = (/** @type {HTMLCanvasElement} */ of) => /** @type {CanvasRenderingContext2D} */ (of.getContext("2d"));

/** @param {string} tag @param {object} properties @param {Node[]} children */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Calls back with the value of the radio button chosen in a group. @param {string} id @param {(value: string) => void} act */
export function onChoice(id, act) {
  byId(id).addEventListener("change", ({ target }) => act(/** @type {HTMLInputElement} */ (target).value));
}

/** Shows a message over the picture, or takes it away. @param {unknown} problem */
export function complain(problem) {
  const text = problem instanceof Error ? problem.message : "";
  Object.assign(byId("problem"), { textContent: sentence(text), hidden: !text });
}

export const sentence = (/** @type {string} */ text) => text.replace(/^[a-z]+\b(?![.:/])/, (word) => word[0].toUpperCase() + word.slice(1));

/** Such as `6.5M`. */
export const brief = new Intl.NumberFormat("en", { notation: "compact" }).format;
