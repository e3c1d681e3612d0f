// The state that the server will reach once it has taken the inputs that are on their way.
import { Emitter } from "../emitter.js";
import { reuse } from "../state/patch.js";

export interface PredictionRules<View, Input, State> {
  /** Picks what the player's inputs move, or undefined while there is none. */
  select: (view: View) => State | undefined;
  /** One tick, as the game's rules do it. It gives a new state, and changes nothing. `dt` is in seconds. */
  step: (state: State, input: Input, dt: number) => State;
}

export interface PredictionEvents<State> {
  /** The server has disagreed. A game may ease what it draws from the one to the other. */
  corrected: [state: State, predicted: State];
}

export class Prediction<View, Input, State> extends Emitter<PredictionEvents<State>> {
  state: State | undefined;

  /** @internal */
  constructor(
    private readonly rules: PredictionRules<View, Input, State>,
    private readonly dt: number,
  ) {
    super();
  }

  /** @internal */
  advance(input: Input): void {
    if (this.state !== undefined) this.state = this.rules.step(this.state, input, this.dt);
  }

  /** @internal */
  reconcile(view: View, unacknowledged: readonly Input[]): void {
    const predicted = this.state;
    this.state = this.rules.select(view);
    for (const input of unacknowledged) this.advance(input);
    if (predicted === undefined || this.state === undefined) return;
    if (reuse(predicted, structuredClone(this.state)) !== predicted)
      this.emit("corrected", this.state, predicted);
  }
}
