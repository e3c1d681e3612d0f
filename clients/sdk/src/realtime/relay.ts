// Messages between a world's members that the rules never see and that are not stored.
import type { Connection } from "../connection/connection.js";
import { Emitter } from "../emitter.js";
import { TenureError } from "../errors.js";
import type { Push } from "../connection/link.js";
import { attempt } from "../connection/pending.js";
import { Opening, Subscription } from "../connection/subscription.js";

export interface Peer {
  user: string;
  session: string;
  name?: string | null;
  connected: boolean;
}

export interface RelayMessage<Data> {
  from: string;
  session: string;
  type?: string | null;
  data: Data;
}

export interface RelayEvents<Data> {
  message: [message: RelayMessage<Data>];
  /** Someone has joined, dropped, returned or taken a name. */
  peer: [peer: Peer];
  left: [user: string];
  closed: [cause: TenureError];
}

export class Relay<Data> extends Emitter<RelayEvents<Data>> {
  readonly #peers = new Map<string, Peer>();
  readonly #subscription: Subscription;
  readonly #opening: Opening;
  #closed = false;

  /** @internal */
  constructor(
    private readonly connection: Connection,
    private readonly world: string,
    name: string | undefined,
  ) {
    super();
    this.#subscription = new Subscription(connection, "relay.subscribe", {
      request: () => ({ world, name }),
      push: (push) => this.#receive(push),
      ended: (cause) => this.#end(cause),
    });
    this.#opening = new Opening(connection, "relay.subscribe");
  }

  /** @internal */
  opened(): Promise<this> {
    return this.#opening.of(this);
  }

  get peers(): ReadonlyMap<string, Peer> {
    return this.#peers;
  }

  /** To all the others, or to the users in `to`. It is tried once: without a link it is `disconnected`. */
  async send(data: Data, options: { type?: string; to?: readonly string[] } = {}): Promise<void> {
    await attempt(this.connection, "relay.send", { ...options, world: this.world, data });
  }

  close(): void {
    this.#end(new TenureError("closed", "this relay is closed"));
  }

  #end(cause: TenureError): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#subscription.close();
    this.#opening.reject(cause);
    this.emit("closed", cause);
  }

  #receive(push: Push): void {
    const { from, session, type, data } = push;
    if (push.event === "message")
      this.emit("message", { from, session, type, data } as RelayMessage<Data>);
    if (push.event === "peer") this.#set(push as Push & Peer);
    if (push.event === "peer_left") this.#remove(push.user as string);
    if (push.event !== "peers") return;
    const peers = push.peers as Peer[];
    const users = new Set(peers.map(({ user }) => user));
    for (const user of this.#peers.keys()) if (!users.has(user)) this.#remove(user);
    for (const peer of peers) this.#set(peer);
    this.#opening.resolve();
  }

  #set({ user, session, name, connected }: Peer): void {
    const known = this.#peers.get(user);
    if (known?.session === session && known.name === name && known.connected === connected) return;
    const peer = { user, session, name, connected };
    this.#peers.set(user, peer);
    this.emit("peer", peer);
  }

  #remove(user: string): void {
    if (this.#peers.delete(user)) this.emit("left", user);
  }
}
