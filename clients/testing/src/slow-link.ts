// A slow network in front of one gateway on loopback, for WebSockets and HTTP alike.
import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";
import { pipeline, Transform } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";

export interface SlowLinkOptions {
  /** In each direction. */
  bytesPerSecond: number;
  /** How much it takes from a sender ahead of that, as a proxy on the way would. */
  buffer?: number;
}

const PACKETS_PER_SECOND = 20;

function paced({ bytesPerSecond, buffer = 16_384 }: SlowLinkOptions): Transform {
  const packet = Math.ceil(bytesPerSecond / PACKETS_PER_SECOND);
  const pass = async (stream: Transform, bytes: Buffer) => {
    for (let at = 0; at < bytes.length && !stream.destroyed; at += packet) {
      const part = bytes.subarray(at, at + packet);
      await sleep((1000 * part.length) / bytesPerSecond);
      stream.push(part);
    }
  };
  return new Transform({
    writableHighWaterMark: buffer,
    transform(bytes: Buffer, _, done) {
      pass(this, bytes).then(() => done(), done);
    },
  });
}

export class SlowLink {
  readonly #server = createServer({ noDelay: true, allowHalfOpen: true });
  readonly #sockets = new Set<Socket>();

  static async start(gateway: string, options: SlowLinkOptions): Promise<SlowLink> {
    const link = new SlowLink();
    const port = Number(new URL(gateway).port);
    link.#server.on("connection", (client) => {
      const server = connect({ host: "127.0.0.1", port, noDelay: true, allowHalfOpen: true });
      link.#sockets.add(client).add(server);
      pipeline(client, paced(options), server, () => undefined);
      pipeline(server, paced(options), client, () => undefined);
    });
    await once(link.#server.listen(0, "127.0.0.1"), "listening");
    return link;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  async stop(): Promise<void> {
    for (const socket of this.#sockets) socket.destroy();
    await new Promise((resolve) => this.#server.close(resolve));
  }
}
