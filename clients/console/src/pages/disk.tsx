// What has happened to one node's disk. The node's words hold players' world ids.
import type { DiskStatus } from "@tenure/client";
import { DISK_TONES } from "../data/cluster.js";
import { h } from "../ui/dom.js";
import { ago, count, date, seconds, whole } from "../ui/format.js";
import { Badge, Facts } from "../ui/parts.js";

const TITLES = { sound: "Sound", slow: "Slow", damaged: "Damaged", refilling: "Refilling" };

function syncTime({ sync_ms }: DiskStatus): string {
  return sync_ms < 1 ? "under 1 ms" : seconds(sync_ms / 1000);
}

function meaningOf(disk: DiskStatus): string | undefined {
  switch (disk.state) {
    case "sound":
      return undefined;
    case "slow":
      return (
        `A sync takes ${syncTime(disk)}, far longer than on the other nodes. The node gives up ` +
        "its shards, and commits do not wait for it while the others suffice."
      );
    case "damaged":
      return (
        `It has damage in ${count(disk.damaged_shards, "shard")}. What no other node has whole ` +
        "stays damaged until it is deleted or restored."
      );
    case "refilling":
      return "Its store was damaged, and is set aside. The other nodes are refilling it.";
  }
}

export function Disk({ node, disk }: { node: string; disk: DiskStatus }) {
  const { state, corrupt, last_damage: last, repairs } = disk;
  const meaning = meaningOf(disk);
  const facts = {
    ...(corrupt.length > 0 && {
      "Damaged now": (
        <ul tabindex={0}>
          {corrupt.map((what) => (
            <li>{what}</li>
          ))}
        </ul>
      ),
    }),
    ...(last && {
      "Last damage": [
        <span>{last.what}</span>,
        <time>
          {date(last.at)}, {ago(last.at)}
        </time>,
      ],
    }),
    ...((last !== null || repairs > 0) && { Repairs: `${whole(repairs)} since the node started` }),
  };
  return (
    <section class="disk" aria-label={`Disk of node ${node}`}>
      <header>
        <h3>Disk</h3>
        <Badge tone={DISK_TONES[state]}>{TITLES[state]}</Badge>
        <small>{syncTime(disk)} a sync</small>
      </header>
      {meaning && <p class="aside">{meaning}</p>}
      {Object.keys(facts).length > 0 && <Facts of={facts} />}
    </section>
  );
}
