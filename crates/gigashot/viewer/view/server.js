// Requests to `gigashot view`.

/** A newer request has made this one pointless. */
export class Overtaken extends Error {}

/**
 * Gets `path`, or posts `order` to it. A reply is a line of JSON, which bytes may follow.
 * @param {string} path @param {object} [order] @returns {Promise<{ caption: any, bytes: Uint8Array<ArrayBuffer> }>}
 */
export async function ask(path, order) {
  const response = await fetch(path, order && { method: "POST", body: JSON.stringify(order) }).catch(() => {
    throw new Error("The page has lost its connection. Run gigashot view again to carry on.");
  });
  if (!response.ok) throw new (response.status === 409 ? Overtaken : Error)(await response.text());
  const reply = new Uint8Array(await response.arrayBuffer());
  const end = reply.indexOf(10) + 1 || reply.length;
  return { caption: JSON.parse(new TextDecoder().decode(reply.subarray(0, end))), bytes: reply.subarray(end) };
}
