/** Choices for a property test, which are the same for the same seed. */
export class Random {
  constructor(private state: number) {}

  /** From 0 to just under `count`. */
  below(count: number): number {
    this.state = (Math.imul(this.state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * count);
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)] as T;
  }
}
