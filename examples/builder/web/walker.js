// This player's own figure: it walks and climbs, and tells the server where it is.

/** @import { Presence } from "@tenure/client" */
/** @import { Block, Place, Spot } from "./types.js" */

// game.lua holds players to 10 a second.
const SPEED = 6;
const STRIDE = 5;

export class Walker {
  pose;
  #presence;
  #blockAt;
  /** The server has yet to follow to where the player stood before a reload. */
  #isAhead;

  /**
   * @param {Presence} presence
   * @param {(spot: Spot) => Block | undefined} blockAt
   * @param {Place | undefined} place Where to start, if not where the game spawns players.
   */
  constructor(presence, blockAt, place) {
    this.pose = { x: 0, y: 0, z: 0, rotation_y: 0, ...presence.pose, ...place };
    this.#presence = presence;
    this.#blockAt = blockAt;
    this.#isAhead = place !== undefined;
    presence.on("corrected", ({ x, z }) => {
      if (!this.#isAhead) Object.assign(this.pose, { x, z });
    });
  }

  /**
   * @param {{ right: number, down: number }} direction
   * @param {number} seconds
   */
  walk({ right, down }, seconds) {
    const me = this.pose;
    if (right || down) {
      me.rotation_y = Math.atan2(down - right, down + right);
      const x = me.x + Math.cos(me.rotation_y) * SPEED * seconds;
      const z = me.z + Math.sin(me.rotation_y) * SPEED * seconds;
      // One block is a step, and two are a wall.
      if (this.#footing({ ...me, x }).y <= this.#footing(me).y + 1) me.x = x;
      if (this.#footing({ ...me, z }).y <= this.#footing(me).y + 1) me.z = z;
    }
    const climb = 2 * SPEED * seconds;
    me.y += Math.max(-climb, Math.min(climb, this.#footing(me).y - me.y));
    this.#report();
  }

  /** The top of the pile that the player faces. */
  facing() {
    const { x, y, z, rotation_y } = this.pose;
    const [dx, dz] = [Math.round(Math.cos(rotation_y)), Math.round(Math.sin(rotation_y))];
    const empty = this.#footing({ x: x + dx, y, z: z + dz });
    return { empty, solid: empty.y > 0 ? { ...empty, y: empty.y - 1 } : undefined };
  }

  // `move` sends only when it has news. The server lets nobody jump, so after a reload it is led to
  // the player's place a stride at a time.
  #report() {
    const [me, known] = [this.pose, this.#presence.pose ?? this.pose];
    const [dx, dz] = [me.x - known.x, me.z - known.z];
    const gap = Math.hypot(dx, dz);
    this.#isAhead &&= gap > 0.1;
    const share = Math.min(1, STRIDE / gap);
    this.#presence.move(
      this.#isAhead ? { ...me, x: known.x + dx * share, z: known.z + dz * share } : me,
    );
  }

  /**
   * Where someone at this place comes to stand, by climbing out of blocks or by falling.
   * @param {Spot} place
   */
  #footing(place) {
    const spot = { x: Math.floor(place.x), y: Math.round(place.y), z: Math.floor(place.z) };
    while (this.#blockAt(spot)) spot.y++;
    while (spot.y > 0 && !this.#blockAt({ ...spot, y: spot.y - 1 })) spot.y--;
    return spot;
  }
}
