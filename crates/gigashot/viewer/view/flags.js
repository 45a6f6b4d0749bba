// All that the page knows of a shot: flags of `gigashot render`.

/** @typedef {[string, string | null][]} FlagList Names without their dashes, and values. */

/** The order in which a command reads best. */
const ORDER = ["size", "camera", "view", "orbit", "eye", "target", "fov", "ortho"];

/** Sends `change`, whose `detail` says whether only the camera has moved. */
export class Flags extends EventTarget {
  /** @param {FlagList} list */
  constructor(list) {
    super();
    this.list = list;
  }

  /** @param {string} name */
  all(name) {
    return this.list.filter(([known]) => known === name).map(([, value]) => value ?? "");
  }

  /** @param {string} name */
  get(name) {
    return this.all(name).at(-1);
  }

  /** `true` gives a flag without a value; `false`, `undefined` or "" takes it away. @param {Record<string, string | string[] | boolean | undefined>} changes */
  set(changes, isMove = false) {
    /** @type {FlagList} */
    const added = Object.entries(changes).flatMap(([name, values]) =>
      [values].flat().flatMap((value) => (value ? [/** @type {FlagList[0]} */ ([name, value === true ? null : value])] : [])),
    );
    const rank = (/** @type {FlagList[0]} */ [name]) => ORDER.indexOf(name) + 1 || ORDER.length + 1;
    const kept = this.list.filter(([name]) => !(name in changes));
    this.list = [...kept, ...added].sort((a, b) => rank(a) - rank(b) || a[0].localeCompare(b[0]));
    this.dispatchEvent(new CustomEvent("change", { detail: isMove }));
  }
}

/** A size that gives only the longer side, with the other added to keep a shape. @param {string} size @param {number[]} shape */
export function withShape(size, shape) {
  const [, longer, unit = ""] = size.trim().match(/^([\d.]+)\s*(?:px|(mm|cm|m|in|ft))?$/i) ?? [];
  if (!longer) return size;
  const side = (/** @type {number} */ length) => (Number(longer) * length) / Math.max(...shape);
  return shape.map((length) => (unit ? Number(side(length).toPrecision(5)) : Math.max(1, Math.round(side(length))))).join("x") + unit;
}
