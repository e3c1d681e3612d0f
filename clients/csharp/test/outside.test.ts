// The sample as a project outside the tree, which has only the packed library. That is the Unity
// package and Mono, or with TENURE_NUGET_FOLDER the NuGet package and .NET.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { Cluster, eventually, sourcePath } from "@tenure/testing";
import { Bot } from "./support.js";

const VERSION =
  /project\(tenure VERSION (\S+)/.exec(readFileSync(sourcePath("CMakeLists.txt"), "utf8"))?.[1] ??
  "";

const PROJECT = `<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <TargetFramework>net8.0</TargetFramework>
    <Nullable>enable</Nullable>
    <NuGetAudit>false</NuGetAudit>
    <RestorePackagesPath>.packages</RestorePackagesPath>
  </PropertyGroup>
  <ItemGroup>
    <PackageReference Include="Tenure.Client" Version="[${VERSION}]" />
  </ItemGroup>
</Project>`;

function run(cwd: string, program: string, ...words: string[]): string {
  return execFileSync(program, words, { cwd, encoding: "utf8" }).trim();
}

function buildWithNuGet(folder: string, source: string): string[] {
  writeFileSync(join(folder, "Bot.csproj"), PROJECT);
  run(folder, "dotnet", "build", "--source", source, "--output", "out", "--disable-build-servers");
  return ["dotnet", join(folder, "out/Bot.dll")];
}

function buildWithUnityPackage(folder: string): string[] {
  const tarball = run(folder, sourcePath("clients/csharp/scripts/pack-unity"), folder);
  assert.ok(tarball.endsWith(`-${VERSION}.tgz`));
  const paths = run(folder, "tar", "-xvzf", tarball).replaceAll("/\n", "\n").split("\n").slice(1);
  const assets = paths.filter((path) => !path.endsWith(".meta"));
  const guids = assets.map((path) => readFileSync(join(folder, `${path}.meta`), "utf8"));
  assert.equal(new Set(guids).size, assets.length);
  run(
    folder,
    "mcs",
    "-langversion:7.2",
    "-target:library",
    "-out:Tenure.Client.dll",
    "-recurse:package/*.cs",
  );
  run(folder, "mcs", "-r:Tenure.Client.dll", "-out:Bot.exe", "*.cs");
  return ["mono", join(folder, "Bot.exe")];
}

test("a project built against the package plays through the death of its node", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "tenure-test-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const sample = sourcePath("clients/csharp/sample");
  for (const file of readdirSync(sample).filter((name) => name.endsWith(".cs")))
    cpSync(join(sample, file), join(folder, file));
  const source = process.env.TENURE_NUGET_FOLDER;
  const command = source ? buildWithNuGet(folder, source) : buildWithUnityPackage(folder);

  const cluster = await Cluster.start({ nodes: 3, examples: ["arena"] });
  t.after(() => cluster.stop());
  const world = "only";
  await cluster.call("a", "world.create", { game: "arena", world });
  await eventually("it is listed", async () => {
    return (await cluster.call<{ worlds: object[] }>("a", "world.list", { game: "arena" }))
      .worlds[0];
  });
  const owner = await cluster.ownerOf(world);
  const bot = new Bot(t, [...command, ...cluster.urls(owner)]);
  const [user] = await bot.says(/(\S+) has joined only/);
  const moves = async () => {
    const via = cluster.names.find((name) => name !== owner) ?? "";
    type View = { player: { moves: number } };
    return (await cluster.call<View>(via, "world.get", { world }, user)).player.moves;
  };
  await eventually("it moves", async () => (await moves()) >= 30);
  await cluster.kill(owner);
  const before = await eventually("it is served", () => moves().catch(() => 0));
  // More than can have been waiting.
  await eventually("it moves on", async () => (await moves()) >= before + 90);
  await bot.stop();
  const [sent, made] = await bot.says(/Sent (\d+) inputs, and the world made (\d+) moves/);
  // None is taken twice. Of the 64 that may be sent again at once, the arena keeps only 32.
  assert.ok(Number(made) <= Number(sent), `${made ?? ""} moves of ${sent ?? ""} inputs`);
});
