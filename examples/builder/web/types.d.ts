// What game.lua keeps and takes, for the editor and for tsc. No browser loads this file.
export interface Spot {
  x: number;
  y: number;
  z: number;
}

export interface Place extends Spot {
  rotation_y: number;
}

export type Kind = "stone" | "wood" | "glass" | "gold";

export interface Block {
  kind: Kind;
  by: string;
}

export interface Chunk {
  /** By "x,y,z". */
  blocks: Record<string, Block>;
}

export interface Builder {
  state: { blocks: number };
  player: { inventory: Partial<Record<Kind, number>> };
  chunk: Chunk;
  commands: {
    place(input: Spot & { kind: Kind }): { left: number };
    break(input: Spot): { kind: Kind };
  };
}
