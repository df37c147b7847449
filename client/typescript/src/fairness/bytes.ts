// The notation of docs/reference/fairness.md, from which all of this folder is written.

export type Bytes = Uint8Array<ArrayBuffer>;

const utf8 = new TextEncoder();

/** Joins bytes. A string stands for its UTF-8. */
export function join(parts: (Uint8Array | string)[]): Bytes {
  const pieces = parts.map((part) => (typeof part === "string" ? utf8.encode(part) : part));
  const joined = new Uint8Array(pieces.reduce((length, piece) => length + piece.length, 0));
  let offset = 0;
  for (const piece of pieces) {
    joined.set(piece, offset);
    offset += piece.length;
  }
  return joined;
}

export async function sha256(...parts: (Uint8Array | string)[]): Promise<Bytes> {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", join(parts)));
}

export function u32(n: number): Bytes {
  const view = new DataView(new ArrayBuffer(4));
  view.setUint32(0, n);
  return new Uint8Array(view.buffer);
}

export function u64(n: number): Bytes {
  const view = new DataView(new ArrayBuffer(8));
  view.setBigUint64(0, BigInt(n));
  return new Uint8Array(view.buffer);
}

export function text(s: string): Bytes {
  const bytes = utf8.encode(s);
  return join([u32(bytes.length), bytes]);
}

export function toHex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Reads a secret, a commitment or a key. Returns undefined unless it is 32 bytes of hex. */
export function fromHex(hex: string): Bytes | undefined {
  if (!/^[0-9a-f]{64}$/i.test(hex)) return undefined;
  return Uint8Array.from({ length: 32 }, (_, i) => parseInt(hex.slice(2 * i, 2 * i + 2), 16));
}
