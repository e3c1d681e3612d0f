// The writes of this client to one actor, which run once and in order whatever fails. The server's
// side is under "Streams" in docs/clients/protocol.md.
import type { Connection, Rider } from "./connection.js";
import { mayPass, type TenureError } from "../errors.js";
import type { Link, Outcome } from "./link.js";
import { backoff } from "../options.js";
import { Pending, promised } from "./pending.js";
import type { Turn } from "./turns.js";
import { sendable, type Fields } from "../state/value.js";

/** The most writes in flight. The actor keeps their replies until the floor passes them. */
const WINDOW = 256;

interface Write {
  request: Pending;
  turn: Turn;
  /** Given when it is first sent on the present stream. */
  number?: number | undefined;
}

export class Stream implements Rider {
  /** Unsettled, oldest first. */
  readonly #writes = new Set<Write>();
  /** Those of them that are still to be sent in this round. */
  #unsent = new Set<Write>();
  #id: number | undefined;
  #lastNumber = 0;
  #inFlight = 0;
  /** Why this round sends no more. The next starts from the oldest write, once all are answered. */
  #setback: TenureError | undefined;
  #failures = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  /** `op` is any write to the actor that the fields of `actor` name. */
  constructor(
    private readonly connection: Connection,
    private readonly op: string,
    private readonly actor: Fields,
  ) {}

  get isIdle(): boolean {
    return this.#writes.size === 0;
  }

  write<T>(op: string, fields: Fields): Promise<T> {
    return promised((done) => this.submit(op, fields, done));
  }

  /** Throws, and does not call `done`, if the write cannot be taken. */
  submit(op: string, fields: Fields, done: (outcome: Outcome) => void): void {
    const write: Write = {
      request: new Pending(this.connection, op, { ...fields, ...this.actor }, true, (outcome) => {
        this.#writes.delete(write);
        this.#unsent.delete(write);
        if (this.#writes.size === 0) this.#rest();
        done(outcome);
        write.turn.end();
      }),
      turn: this.connection.turns.take(op, this.actor, this),
    };
    this.#writes.add(write);
    this.#unsent.add(write);
    this.connection.add(this);
    write.turn.whenDue(() => this.#pump());
  }

  linked(): void {
    this.#restart();
  }

  closed(cause: TenureError): void {
    for (const { request } of this.#writes) request.abandon(cause);
  }

  #rest(): void {
    this.connection.remove(this);
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #restart(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#setback?.code === "stream_expired") this.#replace(this.#setback);
    this.#setback = undefined;
    this.#unsent = new Set(this.#writes);
    this.#pump();
  }

  // Only a write that is known not to have run may go on the next stream.
  #replace(expiry: TenureError): void {
    for (const write of this.#writes) {
      write.number = undefined;
      if (write.request.copiesAtLarge > 0) write.request.abandon(expiry);
    }
    this.#id = undefined;
    this.#lastNumber = 0;
  }

  #pump(): void {
    const { link } = this.connection;
    const [oldest] = this.#writes;
    if (!link || !oldest?.turn.isDue) return;
    if (this.#setback) {
      if (this.#inFlight > 0 || this.#timer !== undefined) return;
      const wait =
        this.#failures++ === 0 ? 0 : backoff(this.#failures - 2, this.connection.settings);
      this.#timer = setTimeout(() => this.#restart(), wait);
    } else if (this.#id === undefined) {
      if (this.#inFlight === 0) this.#open(link);
    } else {
      for (const write of this.#unsent) {
        if (this.#inFlight >= WINDOW || !write.turn.isDue) break;
        this.#send(link, write);
      }
    }
  }

  #open(link: Link): void {
    this.#inFlight++;
    const fields = sendable({ ...this.actor, for: this.op }, this.connection.settings.nesting);
    link.request("stream.open", fields, (outcome) => {
      const { error } = outcome;
      if (!error) this.#id = (outcome.result as { stream: number }).stream;
      else if (mayPass(error)) this.#setback = error;
      else
        for (const { request } of [...this.#writes].filter(({ turn }) => turn.isDue))
          request.abandon(error);
      this.#inFlight--;
      this.#pump();
    });
  }

  #send(link: Link, write: Write): void {
    this.#unsent.delete(write);
    write.number ??= ++this.#lastNumber;
    const [oldest = write] = this.#writes;
    this.#inFlight++;
    const stream = { id: this.#id, number: write.number, floor: oldest.number };
    write.request.send(link, { stream }, (error) => {
      if (!error) this.#failures = 0;
      else if (this.#setback?.code !== "stream_expired") this.#setback = error;
      this.#inFlight--;
      this.#pump();
    });
  }
}
