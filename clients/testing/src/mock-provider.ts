// An identity provider on loopback: its keys, the page that publishes them, and its tokens.
import { execFileSync } from "node:child_process";
import { generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type RequestListener, type Server, type ServerResponse } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

const GENERATORS = {
  RS256: (modulusLength: number) => generateKeyPairSync("rsa", { modulusLength }),
  ES256: () => generateKeyPairSync("ec", { namedCurve: "P-256" }),
  EdDSA: () => generateKeyPairSync("ed25519"),
};

const encoded = (part: object) => Buffer.from(JSON.stringify(part)).toString("base64url");

export class Key {
  readonly kid = randomUUID();
  readonly #pair;

  constructor(
    readonly alg: keyof typeof GENERATORS = "ES256",
    bits = 2048,
  ) {
    this.#pair = GENERATORS[alg](bits);
  }

  get jwk(): Record<string, unknown> {
    const { kid, alg } = this;
    return { ...this.#pair.publicKey.export({ format: "jwk" }), kid, alg };
  }

  get privatePem(): string {
    return this.#pair.privateKey.export({ format: "pem", type: "pkcs8" }).toString();
  }

  /** Signed by itself, and good for TLS on loopback too. */
  certificate(): string {
    const folder = mkdtempSync(join(tmpdir(), "tenure-test-"));
    try {
      writeFileSync(join(folder, "key.pem"), this.privatePem);
      const words = "req -x509 -key key.pem -subj /CN=mock -addext subjectAltName=IP:127.0.0.1";
      return execFileSync("openssl", words.split(" "), { cwd: folder, encoding: "utf8" });
    } finally {
      rmSync(folder, { recursive: true });
    }
  }

  /** The certificate as a key set has it. */
  x5c(): string[] {
    return [this.certificate().replace(/-----[A-Z ]+-----|\s/g, "")];
  }

  /** A JWT that lasts an hour, unless the claims say otherwise. */
  sign(claims: object, header: object = {}): string {
    const iat = Math.floor(Date.now() / 1000);
    const text = [
      encoded({ alg: this.alg, typ: "JWT", kid: this.kid, ...header }),
      encoded({ iat, exp: iat + 3600, ...claims }),
    ].join(".");
    const signature = sign(this.alg === "EdDSA" ? null : "sha256", Buffer.from(text), {
      key: this.#pair.privateKey,
      dsaEncoding: "ieee-p1363",
    });
    return `${text}.${signature.toString("base64url")}`;
  }
}

export interface ProviderOptions {
  /** The keys of its `[[auth.provider]]`, over an issuer and an audience that follow its name. */
  settings?: Record<string, string | string[] | undefined>;
  key?: Key;
  /** What it publishes. By default a key set with that key. */
  keys?: object;
  tls?: { key: string; cert: string };
}

export class MockProvider {
  /** What it signs with. */
  key: Key;
  keys: object;
  /** While set, it takes each request in place of the page of keys. */
  fault: ((response: ServerResponse) => void) | undefined;
  fetches = 0;

  readonly #server: Server;
  readonly #settings: NonNullable<ProviderOptions["settings"]>;
  readonly #scheme: string;

  private constructor(name: string, { settings, key = new Key(), keys, tls }: ProviderOptions) {
    this.key = key;
    this.keys = keys ?? { keys: [key.jwk] };
    this.#settings = { name, issuer: `https://${name}.example/`, audience: "game", ...settings };
    const serve: RequestListener = (_, response) => {
      this.fetches++;
      if (this.fault) this.fault(response);
      else response.setHeader("Content-Type", "application/json").end(JSON.stringify(this.keys));
    };
    this.#server = tls ? createTlsServer(tls, serve) : createServer(serve);
    this.#scheme = tls ? "https" : "http";
  }

  static async start(name: string, options: ProviderOptions = {}): Promise<MockProvider> {
    const provider = new MockProvider(name, options);
    await once(provider.#server.listen(0, "127.0.0.1").unref(), "listening");
    return provider;
  }

  get url(): string {
    return `${this.#scheme}://127.0.0.1:${(this.#server.address() as AddressInfo).port}/jwks.json`;
  }

  /** Its table in a cluster's config. */
  get config(): string {
    const lines = Object.entries<unknown>({ ...this.#settings, jwks_url: this.url })
      .filter(([, value]) => value !== undefined)
      .map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`);
    return `[[auth.provider]]\n${lines.join("")}`;
  }

  token(sub: string, claims: object = {}, key = this.key): string {
    return key.sign({ iss: this.#settings.issuer, aud: this.#settings.audience, sub, ...claims });
  }

  /** Publishes a new key, beside these others, and signs with it. */
  rotate(...kept: Key[]): void {
    this.key = new Key();
    this.keys = { keys: [...kept, this.key].map(({ jwk }) => jwk) };
  }

  stop(): void {
    this.#server.close();
    this.#server.closeAllConnections();
  }
}
