// What game.lua keeps and takes, for the editor and for tsc. No browser loads this file.
export interface Ship {
  x: number;
  y: number;
  aim: number;
  health: number;
}

export interface Input {
  dx: number;
  dy: number;
  aim: number;
  fire: boolean;
}

export interface Shot {
  by: string;
  x: number;
  y: number;
  aim: number;
  length: number;
  hit?: string;
  fatal?: true;
}

export interface Arena {
  state: {
    width: number;
    height: number;
    speed: number;
    radius: number;
    goal: number;
    ships: Record<string, Ship>;
    kills: Record<string, number>;
  };
  input: Input;
  events: { shot: Shot };
}
