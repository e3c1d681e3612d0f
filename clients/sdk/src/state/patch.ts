// Changes to a tree that is never changed in place. What a change leaves equal stays the same
// object, so `===` tells whether anything under a path has changed.
import { child, isMap, put, type Fields } from "./value.js";

export interface PatchOp {
  op: "add" | "replace" | "remove";
  path: string;
  value?: unknown;
}

/** The keys of a JSON Pointer, whose first slash may be left out. */
export function keysOf(path: string): string[] {
  if (path === "") return [];
  return path
    .replace(/^\//, "")
    .split("/")
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** Gives `next`, with those of its parts that equal `previous`'s replaced by them. */
export function reuse(previous: unknown, next: unknown): unknown {
  if (previous instanceof Uint8Array && next instanceof Uint8Array) {
    const same = previous.length === next.length && previous.every((byte, at) => byte === next[at]);
    return same ? previous : next;
  }
  const alike =
    (isMap(previous) && isMap(next)) || (Array.isArray(previous) && Array.isArray(next));
  if (!alike) return next;
  const entries = Object.entries(next);
  let same = entries.length === Object.keys(previous).length;
  for (const [key, item] of entries) {
    const before = child(previous, key);
    const kept = reuse(before, item);
    put(next as Fields, key, kept);
    same &&= kept === before;
  }
  return same ? previous : next;
}

function applyAt(parent: Fields | unknown[], key: string, { op, path, value }: PatchOp): void {
  if (op !== "add" && child(parent, key) === undefined) throw new Error(`nothing is at ${path}`);
  if (!Array.isArray(parent)) {
    if (op === "remove") Reflect.deleteProperty(parent, key);
    else put(parent, key, value);
    return;
  }
  const index = key === "-" ? parent.length : Number(key);
  if (!(index >= 0 && index <= parent.length)) throw new Error(`${path} is outside its array`);
  if (op === "remove") parent.splice(index, 1);
  else parent.splice(index, op === "add" ? 0 : 1, value);
}

/** Applies RFC 6902 operations to a copy of the paths that they touch. Throws if one does not fit. */
export function patched(root: unknown, ops: readonly PatchOp[]): unknown {
  const holder: Fields = { root };
  const copies = new Set<unknown>();
  for (const op of ops) {
    const keys = ["root", ...keysOf(op.path)];
    const last = keys.pop() ?? "";
    const before = [...keys, last].reduce(child, holder);
    const sets = op.op === "replace" || (op.op === "add" && isMap(keys.reduce(child, holder)));
    const value = sets ? reuse(before, op.value) : op.value;
    if (sets && value === before) continue;
    let parent = holder;
    for (const key of keys) {
      let next = child(parent, key);
      if (!copies.has(next)) {
        if (!isMap(next) && !Array.isArray(next)) throw new Error(`nothing holds ${op.path}`);
        copies.add((next = Array.isArray(next) ? [...(next as unknown[])] : { ...next }));
        put(parent, key, next);
      }
      parent = next as Fields;
    }
    applyAt(parent, last, { ...op, value });
  }
  return holder.root;
}
