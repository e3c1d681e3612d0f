// The data model, which is MessagePack's, and its codec.
import { Decoder, Encoder } from "@msgpack/msgpack";
import { TenureError } from "../errors.js";

/** What the server sends. An integer is a `bigint` only if a `number` cannot hold it exactly. */
export type Value = null | boolean | number | bigint | string | Uint8Array | Value[] | ValueMap;
export interface ValueMap {
  [key: string]: Value;
}
export type Fields = Record<string, unknown>;

/** A number that is sent as a float even when it is whole. */
export class Float {
  constructor(readonly value: number) {}
}

/** JavaScript cannot tell 1.0 from 1, so a whole number is sent as an integer unless so marked. */
export function float(value: number): Float {
  return new Float(value);
}

export function isMap(value: unknown): value is Fields {
  return (
    typeof value === "object" &&
    value !== null &&
    !Array.isArray(value) &&
    !(value instanceof Uint8Array)
  );
}

/** Players choose keys, and assigning to "__proto__" would not make one. */
export function put(map: Fields, key: string, value: unknown): void {
  if (key === "__proto__") {
    Object.defineProperty(map, key, {
      value,
      enumerable: true,
      writable: true,
      configurable: true,
    });
  } else {
    map[key] = value;
  }
}

/** An own entry of a map or an array, or undefined. */
export function child(parent: unknown, key: string): unknown {
  const has = (isMap(parent) || Array.isArray(parent)) && Object.hasOwn(parent, key);
  return has ? (parent as Fields)[key] : undefined;
}

const LONE_SURROGATES = /\p{Surrogate}/gu;

function isPlain(value: object): boolean {
  return Object.prototype.toString.call(value) === "[object Object]";
}

/**
 * Copies a request, so that later changes to its objects do not reach a retry. It throws for what
 * the server could not read, since the reply to an unreadable frame names no request.
 */
export function sendable(fields: Fields, nesting: number): Fields {
  const path: string[] = [];
  const fault = (what: string) =>
    new TenureError(
      "bad_request",
      `${JSON.stringify(path.join("."))} is ${what}, which cannot be sent`,
    );
  const within = (key: string, item: unknown): unknown => {
    path.push(key);
    const copied = copy(item);
    path.pop();
    return copied;
  };
  const copy = (value: unknown): unknown => {
    if (value === undefined || value === null) return null;
    if (typeof value === "boolean") return value;
    if (typeof value === "string") return value.replace(LONE_SURROGATES, "\ufffd");
    if (typeof value === "number" || value instanceof Float) {
      const number = value instanceof Float ? value.value : value;
      if (!Number.isFinite(number)) throw fault(String(number));
      return value;
    }
    if (typeof value === "bigint") {
      if (value < -(2n ** 63n) || value >= 2n ** 64n) throw fault("an integer of over 64 bits");
      return value;
    }
    if (value instanceof Uint8Array) return new Uint8Array(value);
    if (typeof value !== "object") throw fault(`a ${typeof value}`);
    if (path.length >= nesting) {
      throw new TenureError("too_large", `a request may nest ${nesting} deep (limits.nesting)`);
    }
    if (Array.isArray(value))
      return Array.from(value, (item, index) => within(String(index), item));
    if (!isPlain(value)) throw fault(`a ${value.constructor.name}`);
    const map: Fields = {};
    for (const [key, item] of Object.entries(value)) {
      if (item !== undefined) put(map, key.replace(LONE_SURROGATES, "\ufffd"), within(key, item));
    }
    return map;
  };
  return copy(fields) as Fields;
}

// The library cannot choose a form for each number. The wide encoder writes every `number` as a
// float and every `bigint` as an integer, so it takes the frames that the compact one would alter.
const compact = new Encoder({ maxDepth: 128 });
const wide = new Encoder({ maxDepth: 128, useBigInt64: true, forceIntegerToFloat: true });

function needsWide(value: unknown): boolean {
  if (typeof value === "bigint" || value instanceof Float) return true;
  return (isMap(value) || Array.isArray(value)) && Object.values(value).some(needsWide);
}

function widened(value: unknown): unknown {
  if (value instanceof Float) return value.value;
  if (typeof value === "number") return Number.isSafeInteger(value) ? BigInt(value) : value;
  if (Array.isArray(value)) return value.map(widened);
  if (!isMap(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, widened(item)]));
}

/** For what `sendable` gave. */
export function encode(frame: Fields): Uint8Array {
  return needsWide(frame) ? wide.encode(widened(frame)) : compact.encode(frame);
}

// The library refuses the key "__proto__", and so one player could make a world unreadable for
// all. It is decoded under a name that no UTF-8 can spell, and then put back.
const PROTO = "__proto__";
const PROTO_STAND_IN = "\ud800";
const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });
const decoder = new Decoder({
  useBigInt64: true,
  keyDecoder: {
    canBeCached: (length) => length === PROTO.length,
    decode(bytes, offset, length) {
      const key = utf8.decode(bytes.subarray(offset, offset + length));
      return key === PROTO ? PROTO_STAND_IN : key;
    },
  },
});

// The library also drops U+FEFF from the start of a long text, as a byte order mark, and has no
// option against that. This private method reads every text, and so package.json pins the version.
interface TextReader {
  bytes: Uint8Array;
  pos: number;
  decodeUtf8String: (this: TextReader, length: number, headerLength: number) => string;
}
const reader = decoder as unknown as TextReader;
const readText = reader.decodeUtf8String;
reader.decodeUtf8String = function (length, headerLength) {
  const text = readText.call(this, length, headerLength);
  const { bytes, pos } = this;
  const start = pos - length;
  const hasMark =
    length >= 3 && bytes[start] === 0xef && bytes[start + 1] === 0xbb && bytes[start + 2] === 0xbf;
  return hasMark ? utf8.decode(bytes.subarray(start, pos)) : text;
};

function narrowed(value: unknown): unknown {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  if (Array.isArray(value)) return value.map(narrowed);
  if (!isMap(value)) return value;
  const map: Fields = {};
  for (const key in value) put(map, key === PROTO_STAND_IN ? PROTO : key, narrowed(value[key]));
  return map;
}

export function decode(bytes: Uint8Array): unknown {
  return narrowed(decoder.decode(bytes));
}
