/** The fragment of a link: `#url=ADDRESS&url=ADDRESS&state=STATE`. */

export interface Link {
  addresses: string[];
  state: string | undefined;
}

/** Takes a whole link, its fragment, or the bare value of `state=`. */
export function readLink(text: string): Link {
  if (/^\d+\.[\w-]*$/.test(text)) return { addresses: [], state: text };
  // In an address, a plus is a plus.
  const fields = new URLSearchParams(text.slice(text.indexOf("#") + 1).replaceAll("+", "%2B"));
  return {
    addresses: fields.getAll("url").filter(Boolean),
    state: fields.get("state") ?? undefined,
  };
}

export function writeFragment({ addresses, state }: Link): string {
  const encoded = (address: string) =>
    encodeURIComponent(address).replaceAll("%2F", "/").replaceAll("%3A", ":");
  const fields = addresses.map((address) => `url=${encoded(address)}`);
  return `#${[...fields, ...(state === undefined ? [] : [`state=${state}`])].join("&")}`;
}
