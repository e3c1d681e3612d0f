// A live list of a game's public worlds.
import type { Connection } from "../connection/connection.js";
import { isOrdinaryEnd, TenureError } from "../errors.js";
import type { Listing } from "../game.js";
import type { Push } from "../connection/link.js";
import { Mirror } from "../state/mirror.js";
import { reuse } from "../state/patch.js";
import { Opening, Subscription } from "../connection/subscription.js";
import type { Fields } from "../state/value.js";

type Listings = Readonly<Record<string, Listing>>;

/** A mirror of listings by world id: listen to the path "*". */
export class Lobby extends Mirror<Listings> {
  /** The game has more worlds than one snapshot holds. */
  truncated = false;

  readonly #subscription: Subscription;
  readonly #opening: Opening;
  #isOpen = false;

  /** @internal */
  constructor(
    private readonly connection: Connection,
    fields: Fields,
  ) {
    super({});
    this.#subscription = new Subscription(connection, "lobby.subscribe", {
      request: () => fields,
      push: (push) => this.#receive(push),
      ended: (cause) => this.#end(cause),
    });
    this.#opening = new Opening(connection, "lobby.subscribe");
  }

  /** @internal */
  opened(): Promise<this> {
    return this.#opening.of(this);
  }

  /** The latest updated first. */
  get worlds(): Listing[] {
    return Object.values(this.tree).sort((a, b) => b.updated_at - a.updated_at);
  }

  close(): void {
    this.#end(new TenureError("closed", "this lobby is closed"));
  }

  #end(cause: TenureError): void {
    this.#subscription.close();
    this.#opening.reject(cause);
    if (!this.end(cause) && this.#isOpen && !isOrdinaryEnd(cause)) this.connection.report(cause);
  }

  #receive(push: Push): void {
    if (push.event === "snapshot") {
      this.truncated = push.truncated === true;
      const listings = Object.fromEntries(
        (push.worlds as Listing[]).map((entry) => [entry.world, entry]),
      );
      this.show(reuse(this.tree, listings) as Listings);
      this.#isOpen = true;
      this.#opening.resolve();
    } else if (push.event === "upsert") {
      const entry = push.entry as Listing;
      this.show({ ...this.tree, [entry.world]: entry });
    } else if (push.event === "remove") {
      this.show(
        Object.fromEntries(Object.entries(this.tree).filter(([world]) => world !== push.world)),
      );
    }
  }
}
