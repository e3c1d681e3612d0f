// Each order as a call of the SDK. An object that an order makes is kept as the orders that it takes.
import {
  Client,
  type BoardOptions,
  type Channel,
  type Chunks,
  type Feed,
  type Lobby,
  type Mirror,
  type Pose,
  type Presence,
  type Relay,
  type Value,
  type ValueMap,
  type World,
} from "@tenure/client";

/** Each order has only some of these. */
export interface Order extends Pose {
  id: number;
  do: string;
  on: string;
  as: string;
  urls: string[];
  user?: string;
  guest?: string;
  token: string;
  asks_for_tokens?: boolean;
  discover: boolean;
  timeout: number;
  ping_interval: number;
  silence_timeout: number;
  max_backoff: number;
  max_pending: number;
  frame_bytes: number;
  game: string;
  world: string;
  options?: { watch_only?: boolean; join_code?: string; label?: string; type?: string };
  name: string;
  input: ValueMap;
  then_view?: boolean;
  path: string;
  keys: string[];
  radius: number;
  size: number;
  body: string;
  limit?: number;
  cursor?: string;
  offset?: number;
  around?: string;
  scope?: BoardOptions["scope"];
  seasons_ago?: number;
  since?: number;
  before?: number;
}

type Tell = (kind: string, value?: unknown) => void;
type Orders = Record<string, (order: Order, tell: Tell) => unknown>;

const handles = new Map<string, Orders>();
const clients: Client[] = [];
const stored = new Map<string, string>();
const storage = {
  getItem: (key: string) => stored.get(key) ?? null,
  setItem: (key: string, text: string) => void stored.set(key, text),
};

export function obey(order: Order, tell: Tell): unknown {
  const call = order.do === "connect" ? connect : handles.get(order.on)?.[order.do];
  if (!call) throw new Error(`${order.on} takes no order ${order.do}`);
  return call(order, tell);
}

export function closeAll(): void {
  for (const client of clients) client.close();
}

function connect(order: Order, tell: Tell): void {
  let give: (token: string) => void = () => undefined;
  const ask = () => {
    tell("token_wanted");
    return new Promise<string>((resolve) => (give = resolve));
  };
  const client = new Client({
    url: order.urls,
    user: order.user,
    token: order.asks_for_tokens ? ask : order.token,
    guest: order.guest,
    storage,
    discover: order.discover,
    timeout: order.timeout,
    pingInterval: order.ping_interval,
    silenceTimeout: order.silence_timeout,
    maxBackoff: order.max_backoff,
    maxPending: order.max_pending,
    frameBytes: order.frame_bytes,
  });
  clients.push(client);
  let last = "connecting";
  client.onStatus(({ state }) => state === last || tell("state", (last = state)));
  client.onError((error) => tell("error", error));
  handles.set(order.as, {
    ...ofClient(client),
    ...ofReads(client),
    give_token: ({ token }) => give(token),
  });
}

function ofClient(client: Client): Orders {
  let waiting = new AbortController();
  const entering =
    (enter: (order: Order, tell: Tell) => Promise<World>) => async (order: Order, tell: Tell) => {
      const world = await enter(order, tell);
      handles.set(order.as, ofWorld(world, client.user ?? "", tell));
      return { world: world.id, is_new: world.isNew };
    };
  return {
    connected: () => client.connected().then(() => ({ user: client.user })),
    status: () => client.status,
    close: () => client.close(),
    link: ({ token }) => client.link(token),
    query: ({ world, name, input }) => client.query(world, name, input),
    call: ({ name, input }) => client.call(name, input),
    join: entering(({ game, world, options }) => client.join(game, { ...options, world })),
    create: entering(({ game, world, options }) => client.create(game, { ...options, world })),
    quick_match: entering(({ game, options }) => client.quickMatch(game, { ...options })),
    resume: entering(({ world }) => client.resume(world)),
    spectate: entering(({ world, options }) => client.spectate(world, { ...options })),
    queue: entering(({ game, name, options }, tell) => {
      const { signal } = (waiting = new AbortController());
      return client.queue(game, {
        ...options,
        queue: name,
        signal,
        onGroup: (group) => tell("group", group),
      });
    }),
    give_up_queue: () => waiting.abort(),
    lobby: async ({ as, game, options }) =>
      void handles.set(as, ofLobby(await client.lobby(game, { ...options }))),
    subscribe: ({ name, input }, tell) =>
      void client.subscribe(name, input, (push) => tell("push", push)),
  };
}

function ofReads(client: Client): Orders {
  const board = ({ game, name, world, scope }: Order) =>
    client.leaderboard(game, name, { world, scope });
  return {
    list: ({ game, options, limit, cursor }) => client.list(game, { ...options, limit, cursor }),
    browse: ({ game, options, limit, cursor }) =>
      client.browse(game, { ...options, limit, cursor }),
    new_code: ({ game }) => client.newJoinCode(game),
    top: (order) => board(order).page({ ...order, seasonsAgo: order.seasons_ago }),
    rank: (order) => board(order).rank(order.user, { seasonsAgo: order.seasons_ago }),
    sessions: ({ game }) => client.sessions({ game }),
    profile: ({ game }) => client.profile(game).get(),
    stats: ({ game, user }) => client.profile(game).stats(user),
    delete_profile: ({ game }) => client.profile(game).delete(),
  };
}

function ofMirror(mirror: Mirror<unknown> & { close(): void }): Orders {
  return {
    listen: ({ as, path }, tell) =>
      void handles.set(as, { close: mirror.onChange(path, (change) => tell("change", change)) }),
    close: () => mirror.close(),
  };
}

function ofWorld(world: World, user: string, news: Tell): Orders {
  world.on("event", (name, data) => news("event", { name, data }));
  world.on("closed", (cause) => news("closed", cause));
  return {
    ...ofMirror(world as never),
    view: () => world.view,
    command: ({ name, input, then_view }) =>
      world.command(name, input).then((value) => (then_view ? world.view : value)),
    query: ({ name, input }) => world.query(name, input),
    meta: () => world.meta(),
    clock: () => world.clock().then((clock) => ({ now: clock.now(), node: clock.node })),
    turn: () => ({ mine: world.isMyTurn, moves: world.legalMoves }),
    pass: () => world.pass(),
    concede: () => world.concede(),
    leave: () => world.leave(),
    chunks: ({ as }) => void handles.set(as, ofChunks(world.chunks())),
    chat: ({ as, name }, tell) => void handles.set(as, ofChat(world.chat(name), tell)),
    feed: ({ as, name }, tell) => void handles.set(as, ofFeed(world.feed(name), tell)),
    presence: async ({ as, name, options }, tell) => {
      const presence = await world.presence({
        ...options,
        watchOnly: options?.watch_only,
        label: name,
      });
      handles.set(as, ofPresence(presence, tell));
    },
    relay: async ({ as, name }, tell) =>
      void handles.set(as, ofRelay(await world.relay({ name }), tell)),
    realtime: async ({ as }, tell) => void handles.set(as, await ofRealtime(world, user, tell)),
  };
}

function ofLobby(lobby: Lobby): Orders {
  return { ...ofMirror(lobby as never), worlds: () => lobby.worlds };
}

function ofChunks(chunks: Chunks<ValueMap>): Orders {
  return {
    ...ofMirror(chunks as never),
    view: () => chunks.all,
    watch: ({ keys }) => chunks.watch(keys),
    around: (order) => chunks.around(order, order),
  };
}

function ofChat(channel: Channel, tell: Tell): Orders {
  channel.onMessage((message) => tell("post", message));
  channel.onMissed((count) => tell("missed", count));
  channel.onRemoved((seq) => tell("removed", seq));
  return {
    send: ({ body }) => channel.send(body),
    history: ({ since, before, limit }) => channel.history({ since, before, limit }),
  };
}

function ofFeed(feed: Feed<Value>, tell: Tell): Orders {
  feed.onEntry((entry) => tell("post", entry));
  feed.onMissed((count) => tell("missed", count));
  return {
    send: ({ input }) => feed.post(input),
    history: ({ since, before, limit }) => feed.list({ since, before, limit }),
  };
}

function ofPresence(presence: Presence, tell: Tell): Orders {
  presence.on("enter", ({ user }) => tell("enter", user));
  presence.on("update", ({ user }) => tell("update", user));
  presence.on("leave", ({ user }) => tell("leave", user));
  presence.on("corrected", (pose) => tell("corrected", pose));
  presence.on("displaced", () => tell("displaced", true));
  presence.on("restored", () => tell("displaced", false));
  return {
    move: ({ x, y, z }) => presence.move({ x, y, z }),
    rows: () =>
      Object.fromEntries(
        [...presence.rows].map(([user, row]) => [user, { ...row, drawn: presence.poseOf(user) }]),
      ),
    set_looks: ({ options }) => presence.setLooks({ ...options }),
    residents: () => presence.residents(),
    leave: () => presence.leave(),
  };
}

function ofRelay(relay: Relay<Value>, tell: Tell): Orders {
  relay.on("message", (message) => tell("message", message));
  relay.on("peer", ({ user }) => tell("peer", user));
  relay.on("left", (user) => tell("left", user));
  return {
    send: ({ input, options }) => relay.send(input, { ...options }),
    peers: () => Object.fromEntries(relay.peers),
  };
}

async function ofRealtime(world: World, user: string, tell: Tell): Promise<Orders> {
  const play = await world.realtime();
  const select = ({ state }: World["view"]) => (state[user] as { x: number }).x;
  const predicted = play.predict({ select, step: (x, input) => x + (input as { dx: number }).dx });
  const drawn = play.interpolate(select);
  predicted.on("corrected", (x) => tell("corrected", x));
  return {
    input: ({ input }) => ({ seq: play.send(input), predicted: predicted.state }),
    status: () => ({
      pending: play.pending,
      acknowledged: play.acknowledged,
      predicted: predicted.state,
      drawn: drawn.at(),
    }),
  };
}
