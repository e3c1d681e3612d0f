import type { Connection } from "./connection.js";

/**
 * The client's `timeout`. Time in which a long message is on its way does not count, since every
 * answer has to wait behind it.
 */
export class Deadline {
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly expire: () => void,
  ) {
    this.#wait(connection.settings.timeout);
  }

  clear(): void {
    clearTimeout(this.#timer);
  }

  #wait(delay: number): void {
    const before = this.connection.transferTime;
    this.#timer = setTimeout(() => {
      const owed = this.connection.transferTime - before;
      if (owed >= 1) this.#wait(owed);
      else this.expire();
    }, delay);
  }
}
