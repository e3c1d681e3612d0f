// A guest who plays the realm at random, through the SDK, with no wait between two deeds.
import { Client, TenureError, type World } from "@tenure/client";
import { eventually, Random } from "@tenure/testing";

type Goods = Record<string, number>;
interface Spot {
  x: number;
  y: number;
}

type Town = World<{
  state: { offers: { id: number; to: string }[] };
  player: { goods: Goods };
}>;
type Dungeon = World<{
  state: { map: string[]; fighters: Record<string, Spot>; monsters: Spot[]; chests: Spot[] };
}>;
type Mailbox = World<{ state: { letters: { id: number }[]; guild: string | null } }>;
interface Auction {
  state: { lots: { id: number; user: string; price: number }[] };
}

/** What a player may be told. Any other error fails the test. */
const ORDINARY = ["refused", "not_member", "world_not_found", "world_full", "session_expired"];
const GUILDS = ["Owls", "Larks", "Rooks"];
const WAYS = { up: [0, -1], down: [0, 1], left: [-1, 0], right: [1, 0] } as const;

/** The first step of a shortest way to a monster or a chest. */
function wayToGo({ map, fighters, monsters, chests }: Dungeon["state"], user: string) {
  const goals = new Set([...monsters, ...chests].map(({ x, y }) => `${x},${y}`));
  const seen = new Set<string>();
  const queue: (Spot & { first?: string })[] = [fighters[user] as Spot];
  for (const from of queue) {
    for (const [way, [dx, dy]] of Object.entries(WAYS)) {
      const [x, y, first] = [from.x + dx, from.y + dy, from.first ?? way];
      if (goals.has(`${x},${y}`)) return first;
      if (map[y]?.[x] !== "#" && !seen.has(`${x},${y}`)) queue.push({ x, y, first });
      seen.add(`${x},${y}`);
    }
  }
  return undefined;
}

/** A closed world is not waited for: another bot may enter and leave a dungeon before its maker. */
async function onceMade<T>(ask: () => Promise<T>): Promise<T> {
  const answer = () =>
    ask().catch((error: unknown) => {
      const isAbsent = error instanceof TenureError && error.code === "world_not_found";
      if (!isAbsent || error.reason === "closed") throw error;
    });
  return (await eventually("the rules have made the world", answer)) as T;
}

export class Bot {
  #town: Town;

  private constructor(
    readonly client: Client,
    private readonly random: Random,
    town: Town,
    private readonly mailbox: Mailbox,
    private readonly auction: World<Auction>,
  ) {
    this.#town = town;
  }

  static async enter(url: string[], seed: number, town: string): Promise<Bot> {
    const client = new Client({ url, guest: true });
    client.onError((error) => {
      if (!ORDINARY.includes(error.code)) throw error;
    });
    const home: Town = await client.join("town", { world: town });
    const world = `mailbox:${client.user ?? ""}`;
    const mailbox: Mailbox = await onceMade(() => client.join("mailbox", { world }));
    const auction = await onceMade(() => client.spectate<Auction>("auction:house"));
    return new Bot(client, new Random(seed), home, mailbox, auction);
  }

  get user(): string {
    return this.client.user ?? "";
  }

  /** Does one thing, and gives its name unless it was refused. */
  async act(users: string[], towns: string[]): Promise<string | undefined> {
    try {
      if (this.#town.closedBy) await this.#goTo(this.random.pick(towns));
      const [name, deed] = this.random.pick(Object.entries(this.#deeds(users, towns)));
      await deed();
      return name;
    } catch (error) {
      if (error instanceof TenureError && ORDINARY.includes(error.code)) return undefined;
      throw error;
    }
  }

  #deeds(users: string[], towns: string[]): Record<string, () => Promise<unknown>> {
    const { random, mailbox, user } = this;
    const town = this.#town;
    const [item = "gold", held = 1] = random.pick([...Object.entries(town.player.goods), []]);
    const goods = { [item]: 1 + random.below(Math.ceil(held / 4)) };
    const { lots } = this.auction.state;
    const lot = random.pick([...lots, { id: 0, price: 1 }]);
    const offer = town.state.offers.find(({ to }) => to === user);
    const collect = () =>
      mailbox.state.letters.map(({ id }) => town.command("collect", { letter: id }));
    // One in ten goes to nobody, and comes back.
    const mail = () =>
      town.command("mail", {
        to: random.below(10) ? random.pick(users) : "nobody",
        text: "",
        goods,
      });
    const guild = random.pick(GUILDS);
    return {
      buy: () => town.command("buy", { item: random.pick(["potion", "dagger", "shield"]) }),
      sell: () => town.command("sell", { item }),
      offer: () =>
        town.command("offer", { to: random.pick(town.members), give: goods, want: { gold: 5 } }),
      accept: () => town.command("accept", { id: offer?.id ?? 0 }),
      mail,
      collect: () => Promise.all(collect()),
      auction: () => town.command("auction", { goods, price: 5, seconds: 1 + random.below(3) }),
      bid: () => town.command("bid", { lot: lot.id, gold: lot.price }),
      hammer: () => town.command("hammer", { lot: lots.find((it) => it.user === user)?.id ?? 0 }),
      found: () => town.command("found", { name: guild }),
      donate: () => town.command("donate", { guild, goods }),
      grant: () => this.#visitGuild(guild),
      delve: () => this.#delve(),
      // It does not wait for its goods, so some find the hero gone.
      travel: () => this.#all([...collect(), mail(), this.#goTo(random.pick(towns))]),
    };
  }

  /** Unlike `Promise.all`, it leaves nothing running. */
  async #all(started: Promise<unknown>[]): Promise<void> {
    await Promise.allSettled(started);
    await Promise.all(started);
  }

  async #goTo(world: string): Promise<void> {
    this.#town.close();
    this.#town = await this.client.join("town", { world });
  }

  async #visitGuild(name: string): Promise<void> {
    const { worlds } = await this.client.browse("guild", { label: name });
    if (!worlds[0]) throw new TenureError("refused", "it has not been founded");
    const guild = await this.client.join("guild", { world: worlds[0].world });
    const grant = { to: this.random.pick(guild.members), goods: { gold: 3 } };
    const said = guild.chat("hall").send("Hail");
    await this.#all([said, guild.command("grant", grant)]).finally(() => guild.close());
  }

  async #delve(): Promise<void> {
    const { client, random } = this;
    const [party] = random.below(2) ? (await client.list("dungeon")).worlds : [];
    const dungeon = random.pick(["cellar", "cellar", "crypt", "lair"]);
    const world = party?.world ?? ((await this.#town.command("delve", { dungeon })) as string);
    const join = (): Promise<Dungeon> => client.join("dungeon", { world });
    const below = await (party ? join() : onceMade(join));
    this.#town.close();
    try {
      for (let steps = random.below(40); steps > 0; steps--) {
        await below.command("step", { way: wayToGo(below.state, this.user) ?? "up" });
      }
      await below.command("drink");
    } finally {
      below.close();
    }
  }
}
