// An HTTP service on loopback, which answers each request as a test has said for its name.
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export interface Attempt {
  path: string;
  headers: IncomingHttpHeaders;
  text: string;
  body: { id: string; name: string; data: unknown; user: string | null };
}

/** `number` counts the attempts of that name, from 1. */
export type Answer = (response: ServerResponse, number: number) => unknown;

export class MockService {
  readonly #answers = new Map<string, Answer>();
  readonly #attempts: Attempt[] = [];
  readonly #server = createServer((request, response) => {
    const take = (text: string) => {
      const body = JSON.parse(text) as Attempt["body"];
      this.#attempts.push({ path: request.url ?? "", headers: request.headers, text, body });
      this.#answers.get(body.name)?.(response, this.attempts(body.name).length);
    };
    text(request).then(take, () => response.destroy());
  });

  async start(): Promise<void> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  on(name: string, answer: Answer): void {
    this.#answers.set(name, answer);
  }

  attempts(name: string): Attempt[] {
    return this.#attempts.filter(({ body }) => body.name === name);
  }

  stop(): void {
    this.#server.close();
    this.#server.closeAllConnections();
  }
}
