// A subscription that is asked for again on each new link, until it is ended by either side.
import type { Connection, Rider } from "./connection.js";
import { Deadline } from "./deadline.js";
import { mayPass, TenureError } from "../errors.js";
import type { Link, Push } from "./link.js";
import { backoff } from "../options.js";
import type { Turn } from "./turns.js";
import { sendable, type Fields } from "../state/value.js";

export interface Subscriber {
  /** The fields of the request. Each call starts a new run of pushes. */
  request(): Fields;
  accepted?(result: unknown): void;
  /**
   * For one that resumes from a cursor. The server has been restored from a backup, so its steps
   * have other numbers, and it has ignored the cursor.
   */
  restored?(): void;
  /** Whether it stands for a seat, which an unsubscribe would drop and a failing script does not. */
  holdsSeat?(): boolean;
  push(push: Push): void;
  /** The server has refused or ended it, or the client has closed. Not called for `close`. */
  ended(cause: TenureError): void;
}

export class Subscription implements Rider {
  #unsubscribe: (() => void) | undefined;
  /** Ends the one before, which keeps the seat until its successor has it. */
  #release: (() => void) | undefined;
  #run = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #failures = 0;
  #open = true;
  /** The server's name for the line of steps that the cursor is of. */
  #history = "";
  readonly #turn: Turn | undefined;

  /**
   * Throws if the client is closed, or the request cannot be sent. With `inTurn` it waits for the
   * calls before it; without, the caller has seen to that.
   */
  constructor(
    private readonly connection: Connection,
    private readonly op: string,
    private readonly subscriber: Subscriber,
    inTurn = false,
  ) {
    if (connection.closedBy) throw connection.closedBy;
    const fields = sendable(subscriber.request(), connection.settings.nesting);
    connection.add(this);
    const turn = (this.#turn = inTurn ? connection.turns.take(op, fields) : undefined);
    const start = () => {
      this.renew();
      turn?.end();
    };
    if (turn) turn.whenDue(start);
    else start();
  }

  /** Asks again, with whatever the subscriber now requests. */
  renew(): void {
    if (this.#open && this.connection.link) this.linked(this.connection.link);
  }

  close(): void {
    this.#open = false;
    this.#stop();
    this.connection.remove(this);
    this.#turn?.end();
  }

  linked(link: Link): void {
    if (this.#turn?.isDue === false) return;
    if (this.subscriber.holdsSeat?.()) this.#supersede();
    else this.#stop();
    const run = ++this.#run;
    const history = this.subscriber.restored ? this.#history : undefined;
    this.#unsubscribe = link.subscribe(
      this.op,
      sendable({ ...this.subscriber.request(), history }, this.connection.settings.nesting),
      (outcome) => {
        if (run !== this.#run) return;
        if (outcome.error) {
          this.#unsubscribe = undefined;
          return this.#failed(outcome.error);
        }
        this.#release?.();
        this.#release = undefined;
        this.#history = (outcome.result as { history?: string }).history ?? "";
        if (history && history !== this.#history) this.subscriber.restored?.();
        this.subscriber.accepted?.(outcome.result);
      },
      (push) => {
        if (run === this.#run) this.#receive(push);
      },
    );
  }

  closed(cause: TenureError): void {
    if (!this.#open) return;
    this.close();
    this.subscriber.ended(cause);
  }

  #stop(): void {
    clearTimeout(this.#timer);
    this.#release?.();
    this.#unsubscribe?.();
    this.#release = this.#unsubscribe = undefined;
  }

  #supersede(): void {
    clearTimeout(this.#timer);
    const [older, last] = [this.#release, this.#unsubscribe];
    if (!last) return;
    this.#unsubscribe = undefined;
    this.#release = () => {
      older?.();
      last();
    };
  }

  #receive(push: Push): void {
    if (push.event !== "closed") {
      this.#failures = 0;
      return this.subscriber.push(push);
    }
    const code = push.code as string;
    const error = new TenureError(code, `the server has ended ${this.op} with ${code}`);
    if (code === "token_expired") this.connection.expired(error);
    this.#failed(error);
  }

  #failed(error: TenureError): void {
    const byScript = error.code === "script_error" || error.code === "script_limit";
    if (byScript && this.subscriber.holdsSeat?.()) {
      // The server keeps the seat while it is asked for, and a deploy may mend the script.
      if (this.#failures === 0) this.connection.report(error);
    } else if (!mayPass(error)) {
      return this.closed(error);
    }
    if (!this.#open || !this.connection.link) return;
    this.#timer = setTimeout(
      () => this.renew(),
      backoff(this.#failures++, this.connection.settings),
    );
  }
}

/** Settles with the first of `resolve` and `reject`, or rejects after the client's timeout. */
export class Opening {
  readonly promise: Promise<void>;
  resolve!: () => void;
  reject!: (cause: TenureError) => void;

  constructor(connection: Connection, what: string) {
    const { timeout } = connection.settings;
    const deadline = new Deadline(connection, () => {
      const because = connection.status.cause ? ` (${connection.status.cause.message})` : "";
      this.reject(
        new TenureError("timeout", `${what} got no answer within ${timeout} ms${because}`),
      );
    });
    this.promise = new Promise<void>((resolve, reject) => {
      this.resolve = resolve;
      this.reject = reject;
    });
    const stop = () => deadline.clear();
    this.promise.then(stop, stop);
  }

  /** Gives what is being opened, or closes it if that fails. */
  async of<T extends { close(): void }>(opened: T): Promise<T> {
    await this.promise.catch((cause: unknown) => {
      opened.close();
      throw cause;
    });
    return opened;
  }
}
