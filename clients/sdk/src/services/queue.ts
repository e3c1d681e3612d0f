// Waiting in a ranked queue for a seat.
import type { Connection } from "../connection/connection.js";
import { guarded } from "../emitter.js";
import { TenureError } from "../errors.js";
import { read, writeOnce } from "../connection/pending.js";
import { Subscription } from "../connection/subscription.js";

export interface QueueOptions {
  /** Which, if the game has several. */
  queue?: string;
  rank?: number;
  party?: string;
  party_size?: number;
  /** Told how many the player's group has, and how many it must have. */
  onGroup?: (group: { size: number; needed: number }) => void;
  /** Gives the ticket up, and rejects with the code `closed`. */
  signal?: AbortSignal;
}

export class Queues {
  /** By game. A user has one ticket there, which is that of the latest call. */
  readonly #latest = new Map<string, object>();

  constructor(private readonly connection: Connection) {}

  /** Gives the id of the world in which a seat is held. It waits for as long as that takes. */
  async waitForSeat(game: string, options: QueueOptions): Promise<string> {
    const { onGroup, signal, ...ticket } = options;
    const givenUp = new TenureError("closed", "the wait in the queue was given up");
    if (signal?.aborted) throw givenUp;
    this.#latest.set(game, ticket);
    const ownsTicket = () => (this.#latest.get(game) ?? ticket) === ticket;
    let subscription: Subscription | undefined;
    let abort = (): void => undefined;
    try {
      return await new Promise<string>((resolve, reject) => {
        // The leave takes its turn at once, so it comes before whatever the author calls next. Its
        // key keeps a late copy from ending the next ticket.
        abort = () => {
          subscription?.close();
          if (!ownsTicket()) return reject(givenUp);
          writeOnce(this.connection, "queue.leave", { game }).then(() => reject(givenUp), reject);
        };
        signal?.addEventListener("abort", abort);
        const follow = () => {
          if (signal?.aborted) return;
          subscription = new Subscription(this.connection, "queue.subscribe", {
            request: () => ({ game }),
            push: ({ event, world, size, needed }) => {
              if (event === "seat") resolve(world as string);
              if (event === "group" && onGroup)
                guarded(onGroup, { size: size as number, needed: needed as number });
            },
            ended: reject,
          });
        };
        // Joining again changes nothing, so it needs no key.
        read(this.connection, "queue.join", { ...ticket, game })
          .then(follow)
          .catch(reject);
      });
    } finally {
      signal?.removeEventListener("abort", abort);
      subscription?.close();
      if (ownsTicket()) this.#latest.delete(game);
    }
  }
}
