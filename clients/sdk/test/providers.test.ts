// Signing in by the tokens of identity providers, which are mocks on loopback.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, test, type TestContext } from "node:test";
import { Cluster, eventually, Key, MockProvider, type ClusterOptions } from "@tenure/testing";
import { connect, failure, memoryStorage, post, TALLY, userOf, whoIs } from "./support.js";
import type { Tally } from "./support.js";

const REQUIRED = { "auth.mode": "required", "auth.guests": true };

async function start(t: TestContext, providers: MockProvider[], options: ClusterOptions = {}) {
  const config = providers.map((provider) => provider.config).join("");
  const settings = { ...REQUIRED, ...options.settings };
  const cluster = await Cluster.start({ games: { tally: TALLY }, ...options, settings, config });
  t.after(() => {
    for (const provider of providers) provider.stop();
    return cluster.stop();
  });
  return { cluster, who: (token: string) => whoIs(cluster.url(), token) };
}

// Most of their time goes in waiting for a node's next fetch, which is at most one a second.
describe("a provider", { concurrency: true }, () => {
  test("signs users in with tokens shaped as Firebase's, Auth0's and Supabase's", async (t) => {
    const [rsa, otherRsa, ec] = [new Key("RS256"), new Key("RS256"), new Key("ES256")];
    const firebase = await MockProvider.start("firebase", {
      key: rsa,
      keys: { [otherRsa.kid]: otherRsa.certificate(), [rsa.kid]: rsa.certificate() },
      settings: { issuer: "https://securetoken.google.com/my-game", audience: "my-game" },
    });
    const auth0 = await MockProvider.start("auth0", {
      key: otherRsa,
      keys: { keys: [{ ...otherRsa.jwk, use: "sig", x5t: "unread", x5c: otherRsa.x5c() }] },
      settings: {
        name: undefined,
        issuer: "https://my-game.auth0.com/",
        audience: ["https://api.example", "the-client-id"],
      },
    });
    const supabase = await MockProvider.start("supabase", {
      key: ec,
      keys: { keys: [{ ...ec.jwk, use: "sig", key_ops: ["verify"], ext: true }] },
      settings: { issuer: "https://my-game.supabase.co/auth/v1", audience: "authenticated" },
    });
    const { cluster, who } = await start(t, [firebase, auth0, supabase]);

    const email = "ada@example.com";
    const now = Math.floor(Date.now() / 1000);
    const uid = "Zq3kP0aXw9TfL2mBn7RcVd5HsYe1";
    const ofFirebase = firebase.token(uid, {
      auth_time: now - 600,
      user_id: uid,
      email,
      email_verified: true,
      firebase: { identities: { email: [email] }, sign_in_provider: "password" },
    });
    assert.equal(await who(ofFirebase), `firebase:${uid}`);

    const sub = "auth0|0123456789abcdef01234567";
    const aud = ["https://api.example", "https://my-game.auth0.com/userinfo"];
    const ofAuth0 = [
      auth0.token(sub, { aud, azp: "the-client-id", scope: "openid profile" }),
      auth0.token(sub, { aud: "the-client-id", nonce: "n", nickname: "ada" }),
      otherRsa.sign(
        { iss: "https://my-game.auth0.com/", sub, aud, exp: now + 3600, client_id: "c", jti: "j" },
        { typ: "at+jwt" },
      ),
    ];
    for (const token of ofAuth0) assert.equal(await who(token), `my-game.auth0.com:${sub}`);

    const id = "7d0c1f52-3b9e-4c61-8a47-f2e5d6b09a13";
    const token = supabase.token(id, {
      role: "authenticated",
      aal: "aal1",
      amr: [{ method: "password", timestamp: now }],
      session_id: "c4a8e0b6-91d2-4f73-b5e8-0a6d3c7f1e29",
      email,
      phone: "",
      is_anonymous: false,
      app_metadata: { provider: "email", providers: ["email"] },
      user_metadata: {},
    });
    const world = await connect(t, { url: cluster.url(), token }).join("tally");
    assert.deepEqual(world.members, [`supabase:${id}`]);

    // All of Firebase's projects share their keys, and differ only in these claims.
    const elsewhere = [{ aud: "their-game" }, { iss: "https://securetoken.google.com/their-game" }];
    for (const claims of elsewhere) {
      assert.equal(await who(firebase.token(uid, claims)), "unauthenticated");
    }
    assert.equal(await who(supabase.token(id, { aud: "anon" })), "unauthenticated");
  });

  test("may use EdDSA, bare certificates and TLS", async (t) => {
    const folder = mkdtempSync(join(tmpdir(), "tenure-test-"));
    t.after(() => rmSync(folder, { recursive: true }));
    const [ed, own, site] = [new Key("EdDSA"), new Key("EdDSA"), new Key()];
    const tls = { key: site.privatePem, cert: site.certificate() };
    const ca_file = join(folder, "ca.pem");
    writeFileSync(ca_file, tls.cert);
    const providers = {
      ed: await MockProvider.start("ed", { key: ed }),
      bare: await MockProvider.start("bare", {
        key: site,
        keys: {
          keys: [
            { kty: "oct", k: "c2tpcHBlZA" },
            { kid: site.kid, x5c: site.x5c() },
          ],
        },
      }),
      trusted: await MockProvider.start("trusted", { tls, settings: { ca_file } }),
    };
    const untrusted = await MockProvider.start("untrusted", { tls });
    const { who } = await start(t, [...Object.values(providers), untrusted], {
      settings: { "auth.public_key": own.certificate() },
    });
    for (const [name, provider] of Object.entries(providers)) {
      assert.equal(await who(provider.token("ada")), `${name}:ada`);
    }
    assert.equal(await who(own.sign({ sub: "ada" })), "ada");
    assert.equal(await who(untrusted.token("ada")), "unavailable");
  });

  test("has users of its own, and vouches for no others", async (t) => {
    const [one, two] = [await MockProvider.start("one"), await MockProvider.start("two")];
    const { cluster, who } = await start(t, [one, two]);
    const tokens = [one.token("ada"), two.token("ada"), cluster.token("ada")];
    assert.deepEqual(await Promise.all(tokens.map(who)), ["one:ada", "two:ada", "ada"]);
    assert.equal(await who(one.token("two:ada")), "one:two:ada");

    const now = Date.now() / 1000;
    const claims = { iss: "https://one.example/", aud: "game", sub: "ada" };
    const refused = {
      "another provider's key": one.token("ada", {}, two.key),
      "another key under its kid": two.key.sign(claims, { kid: one.key.kid }),
      "no algorithm": one.key.sign(claims, { alg: "none" }).replace(/[^.]*$/, ""),
      "a shared secret's algorithm": one.key.sign(claims, { alg: "HS256" }),
      "no audience": one.token("ada", { aud: undefined }),
      "no user": one.token(""),
      "no end": one.token("ada", { exp: undefined }),
      "a later start": one.token("ada", { nbf: now + 600 }),
    };
    for (const [fault, token] of Object.entries(refused)) {
      assert.equal(await who(token), "unauthenticated", fault);
    }
    assert.equal(await who(one.token("ada", { exp: now - 1 })), "token_expired");
  });

  test("may rotate its keys under a client that plays", async (t) => {
    const login = await MockProvider.start("login");
    const brisk = await MockProvider.start("brisk", { settings: { refresh: "1s" } });
    const { cluster, who } = await start(t, [login, brisk]);
    const first = login.key;
    const used = new Set<Key>();
    const token = () => {
      used.add(login.key);
      return login.token("ada", { exp: Date.now() / 1000 + (login.key === first ? 2 : 3600) });
    };
    const world = await connect(t, { url: cluster.url(), token }).join<Tally>("tally");
    login.rotate(first);
    await eventually("the client has a token of the new key", () => used.has(login.key));
    assert.equal(await world.command("append", { n: 1 }), 1);
    assert.equal(await who(login.token("bob")), "login:bob");
    assert.equal(await who(login.token("bob", {}, first)), "login:bob");

    const withdrawn = brisk.token("cy");
    assert.equal(await who(withdrawn), "brisk:cy");
    brisk.rotate();
    await eventually(
      "the key is dropped",
      async () => (await who(withdrawn)) === "unauthenticated",
    );
  });

  test("is asked once for many tokens of keys that it does not have", async (t) => {
    const login = await MockProvider.start("login");
    const { who } = await start(t, [login]);
    assert.equal(await who(login.token("ada")), "login:ada");
    const tokens = Array.from({ length: 20 }, () => login.token("eve", {}, new Key()));
    const [fetched, began] = [login.fetches, performance.now()];
    assert.deepEqual(new Set(await Promise.all(tokens.map(who))), new Set(["unauthenticated"]));
    // A slower machine only allows more.
    assert.ok(login.fetches - fetched <= 2 + (performance.now() - began) / 1000);
  });

  test("that hangs holds up only the tokens of new keys", async (t) => {
    const [login, other] = [await MockProvider.start("login"), await MockProvider.start("other")];
    const { cluster, who } = await start(t, [login, other]);
    const known = login.key;
    assert.equal(await who(login.token("ada")), "login:ada");
    let isHanging = false;
    login.fault = () => (isHanging = true);
    login.rotate(known);
    const waiting = who(login.token("bob"));
    const client = connect(t, { url: cluster.url(), token: login.token("bob") });
    const joining = client.join("tally");
    await eventually("the provider hangs", () => isHanging);
    assert.equal(await who(login.token("cy", {}, known)), "login:cy");
    assert.equal(await who(other.token("cy")), "other:cy");
    assert.equal(await waiting, "unavailable");

    login.fault = undefined;
    assert.deepEqual((await joining).members, ["login:bob"]);
  });

  test("that answers nonsense leaves its last keys in use", async (t) => {
    const json = (body: unknown) => (response: ServerResponse) =>
      response.end(JSON.stringify(body));
    const fresh = new Key();
    const moved = await MockProvider.start("moved", { key: fresh });
    t.after(() => moved.stop());
    const faults: Record<string, (response: ServerResponse) => void> = {
      status: (response) => response.writeHead(503).end(JSON.stringify({ keys: [fresh.jwk] })),
      redirect: (response) => response.writeHead(302, { Location: moved.url }).end(),
      html: (response) => response.end("<h1>Down for maintenance</h1>"),
      empty: (response) => response.end(),
      cut: (response) => response.writeHead(200).write('{"keys": [', () => response.destroy()),
      deep: (response) => response.end(`{"keys":${"[".repeat(100_000)}`),
      list: json([fresh.jwk]),
      none: json({ keys: [] }),
      kinds: json({ keys: [null, 7, "key", { kty: "RSA", n: 1, e: [] }, { x5c: ["?"] }] }),
      curve: json({ keys: [{ ...fresh.jwk, y: fresh.jwk.x }] }),
      weak: json({ keys: [new Key("RS256", 1024).jwk] }),
      cipher: json({ keys: [{ ...fresh.jwk, use: "enc" }] }),
      many: json({ keys: Array<object>(65).fill(fresh.jwk) }),
      long: json({ keys: [fresh.jwk], padding: "x".repeat(256 << 10) }),
    };
    const names = Object.keys(faults);
    const providers = await Promise.all(names.map((name) => MockProvider.start(name)));
    const { cluster, who } = await start(t, providers);
    const each = async (provider: MockProvider, name = "") => {
      assert.equal(await who(provider.token("ada")), `${name}:ada`);
      provider.fault = faults[name];
      assert.equal(await who(provider.token("bob", {}, fresh)), "unavailable", name);
      assert.equal(await who(provider.token("bob")), `${name}:bob`);
      provider.fault = undefined;
      provider.keys = { keys: [fresh.jwk] };
      assert.equal(await who(provider.token("cy", {}, fresh)), `${name}:cy`);
    };
    await Promise.all(providers.map((provider, at) => each(provider, names[at])));
    assert.equal(moved.fetches, 0);
    assert.match(cluster.wholeLog("a"), /cannot fetch the keys of the provider "status".*503/);
  });

  test("that is down keeps no node from starting, or from serving guests", async (t) => {
    const login = await MockProvider.start("login", { settings: { refresh: "1s" } });
    const { cluster, who } = await start(t, [login]);
    assert.equal(await who(login.token("ada")), "login:ada");
    login.fault = (response) => response.destroy();
    await eventually("a refresh fails", () => cluster.wholeLog("a").includes("cannot fetch"));
    assert.equal(await who(login.token("bob")), "login:bob");

    await cluster.kill("a");
    await cluster.heal();
    assert.equal(await who(login.token("ada")), "unavailable");
    assert.match(await userOf(connect(t, { url: cluster.url(), guest: true })), /^guest:/);
    login.fault = undefined;
    assert.equal(await who(login.token("ada")), "login:ada");
  });
});

describe("a guest who links", () => {
  let cluster: Cluster;
  let login: MockProvider;
  const guest = (t: TestContext, storage = memoryStorage()) =>
    connect(t, { url: cluster.urls(), guest: true, storage });

  before(async () => {
    login = await MockProvider.start("login");
    const [games, config] = [{ tally: TALLY }, login.config];
    cluster = await Cluster.start({ nodes: 3, games, settings: REQUIRED, config });
  });
  after(() => {
    login.stop();
    return cluster.stop();
  });

  test("is refused an identity that is another user's, or is not proved", async (t) => {
    const [ada, bob] = [guest(t), guest(t)];
    assert.equal(await whoIs(cluster.url("c"), login.token("played")), "login:played");
    assert.equal((await failure(ada.link(login.token("played")))).code, "identity_taken");

    const tokens = [login.token("wanted"), login.token("wanted")];
    const race = await Promise.allSettled(
      [ada, bob].map((each, at) => each.link(tokens[at] ?? "")),
    );
    assert.deepEqual(race.map(({ status }) => status).sort(), ["fulfilled", "rejected"]);
    const winner = race[0]?.status === "fulfilled" ? ada : bob;
    assert.equal(await whoIs(cluster.url("b"), login.token("wanted")), winner.user);

    const unproved = [
      [login.token("late", { exp: 1 }), "token_expired"],
      [login.token("other", { aud: "other" }), "unauthenticated"],
      [cluster.token("own"), "unauthenticated"],
      ["nonsense", "unauthenticated"],
    ];
    for (const [token = "", reason] of unproved) {
      await assert.rejects(ada.link(token), { code: "bad_request", reason });
    }
    assert.equal(ada.status.state, "connected");
    const { error } = await post(cluster.url(), "auth.link", { token: login.token("nobody") });
    assert.equal(error?.code, "unauthenticated");
  });

  test("is banned, and deleted, under both of their ways in", async (t) => {
    const { user } = await guest(t).link(login.token("gone"));
    const everywhere = (expected: string) =>
      eventually(`each node says ${expected}`, async () => {
        const said = await Promise.all(
          cluster.urls().map((url) => whoIs(url, login.token("gone"))),
        );
        return said.every((each) => each === expected);
      });
    await everywhere(user);
    await cluster.call("a", "admin.ban", { user });
    await everywhere("banned");
    await cluster.call("a", "admin.unban", { user });
    await cluster.call("a", "admin.delete_user", { user });
    await everywhere("login:gone");
  });

  test("does not shed a ban by being deleted", async (t) => {
    const { user } = await guest(t).link(login.token("cheat"));
    await cluster.call("a", "admin.ban", { user });
    await cluster.call("a", "admin.delete_user", { user });
    await eventually(
      "the identity is banned",
      async () => (await whoIs(cluster.url(), login.token("cheat"))) === "banned",
    );
  });

  test("cannot come back by linking once deleted", async () => {
    const { user, token } = await cluster.call<{ user: string; token: string }>("a", "auth.guest");
    await cluster.call("a", "admin.delete_user", { user });
    const reply = await fetch(`${cluster.url()}/v1/auth.link`, {
      method: "POST",
      headers: { Authorization: `Bearer ${token}` },
      body: JSON.stringify({ token: login.token("ghost") }),
    });
    assert.match(await reply.text(), /unknown_guest/);
  });

  test("keeps everything, on another device and with a node gone", async (t) => {
    const storage = memoryStorage();
    const phone = guest(t, storage);
    const { id } = await phone.create<Tally>("tally").then(async (world) => {
      await world.command("append", { n: 1 });
      return world;
    });
    const linked = { user: phone.user, identity: "login:ada" };
    assert.deepEqual(await phone.link(login.token("ada")), linked);
    assert.deepEqual(await phone.link(login.token("ada")), linked);
    assert.equal((await phone.link(login.token("ada at work"))).user, linked.user);

    await cluster.kill("a");
    const laptop = connect(t, { url: cluster.urls(), token: () => login.token("ada") });
    assert.equal(await (await laptop.resume<Tally>(id)).command("append", { n: 2 }), 2);
    assert.equal(laptop.user, linked.user);
    assert.equal(await userOf(guest(t, storage)), linked.user);
  });
});
