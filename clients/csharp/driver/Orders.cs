using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

namespace Tenure.Driver
{
    /// <summary>The orders for a client and its worlds, as calls of the SDK.</summary>
    internal sealed class Orders
    {
        private readonly Dictionary<string, Handle> handles = new Dictionary<string, Handle>();
        private readonly Dictionary<string, GuestMemory> guests = new Dictionary<string, GuestMemory>();

        public Task<Value> Obey(Value order)
        {
            if (order["do"] != "connect") return handles[(string)order["on"]].Obey(order);
            Connect(Make(order), order);
            return Task.FromResult(Value.Null);
        }

        private static TimeSpan TimeOr(Value milliseconds, TimeSpan usual) =>
            TimeSpan.FromMilliseconds(milliseconds.Or(usual.TotalMilliseconds));

        private static WorldOptions WorldOf(Value order)
        {
            WorldOptions options = order["options"].Or(new WorldOptions());
            options.World = (string)order["world"];
            options.IsPrivate = order["options"]["visibility"] == "private";
            return options;
        }

        private Handle Make(Value order) => handles[(string)order["as"]] = new Handle(order["as"]);

        private void Connect(Handle handle, Value order)
        {
            var options = new ClientOptions(order["urls"].As<string[]>())
            {
                User = (string)order["user"],
                Token = (string)order["token"],
            };
            options.Discover = order["discover"].As<bool>();
            options.Timeout = TimeOr(order["timeout"], options.Timeout);
            options.PingInterval = TimeOr(order["ping_interval"], options.PingInterval);
            options.SilenceTimeout = TimeOr(order["silence_timeout"], options.SilenceTimeout);
            options.MaxBackoff = TimeOr(order["max_backoff"], options.MaxBackoff);
            options.MaxPending = order["max_pending"].Or(options.MaxPending);
            options.FrameBytes = order["frame_bytes"].Or(options.FrameBytes);
            if ((string)order["guest"] is string device)
                options.Guest = guests.TryGetValue(device, out GuestMemory known)
                    ? known
                    : guests[device] = new GuestMemory();
            TaskCompletionSource<string> token = null;
            if (order["asks_for_tokens"].As<bool>())
            {
                options.GetToken = _ =>
                {
                    handle.Tell("token_wanted", Value.Null);
                    return (token = new TaskCompletionSource<string>()).Task;
                };
            }
            var client = new TenureClient(options);
            ConnectionState last = ConnectionState.Connecting;
            client.StatusChanged += status =>
            {
                if (status.State != last) handle.Tell("state", Value.From(last = status.State));
            };
            client.Error += error => handle.Tell("error", Program.Describe(error));
            handle.Does("give_token", given => token.TrySetResult((string)given["token"]));
            OfClient(handle, client);
            OfEntrances(handle, client);
            Reads.OfListings(handle, client);
            Reads.OfBoards(handle, client);
            Reads.OfPlayer(handle, client);
        }

        private void OfClient(Handle handle, TenureClient client)
        {
            handle.Awaits("connected", async _ =>
            {
                await client.ConnectedAsync();
                return new Fields { { "user", client.User } };
            });
            handle.Gives(
                "status",
                _ =>
                    Value.From(
                        new
                        {
                            client.Status.State,
                            client.Status.Node,
                            cause = Program.Describe(client.Status.Cause),
                        }));
            handle.Does("close", _ => client.Dispose());
            handle.Awaits(
                "query",
                order => client.QueryAsync<Value>((string)order["world"], (string)order["name"], order["input"]));
            handle.Awaits("call", order => client.CallAsync((string)order["name"], order["input"]));
            handle.Awaits(
                "link",
                async order => Value.From(new { identity = await client.LinkAsync((string)order["token"]) }));
            handle.Completes("lobby", async order =>
            {
                Lobby lobby = await client.LobbyAsync((string)order["game"], order["options"].As<WorldFilter>());
                OfMirror(Make(order), lobby).Gives("worlds", _ => Reads.Describe(lobby.Worlds));
            });
            handle.Does("subscribe", order =>
            {
                Handle listener = Make(order);
                client.Subscribe((string)order["name"], () => order["input"], push => listener.Tell("push", push));
            });
        }

        private void OfEntrances(Handle handle, TenureClient client)
        {
            Action<string, Func<Value, Task<World>>> enters = (verb, enter) => handle.Awaits(verb, async order =>
            {
                World world = await enter(order);
                OfWorld(Make(order), world, client.User);
                return new Fields { { "world", world.Id }, { "is_new", world.IsNew } };
            });
            enters("join", order => client.JoinAsync((string)order["game"], WorldOf(order)));
            enters("create", order => client.CreateAsync((string)order["game"], WorldOf(order)));
            enters("quick_match", order => client.QuickMatchAsync((string)order["game"], WorldOf(order)));
            enters("spectate", order =>
                client.SpectateAsync((string)order["world"], (string)order["options"]["join_code"]));
            enters("resume", order => client.ResumeAsync((string)order["world"]));
            enters("queue", order =>
            {
                var waiting = new CancellationTokenSource();
                handle.Does("give_up_queue", _ => waiting.Cancel());
                Handle world = Make(order);
                QueueOptions options = order["options"].Or(new QueueOptions());
                options.Queue = (string)order["name"];
                options.OnGroup = (size, needed) => world.Tell("group", Value.From(new { size, needed }));
                return client.QueueAsync((string)order["game"], options, waiting.Token);
            });
        }

        private Handle OfMirror(Handle handle, Mirror mirror)
        {
            handle.Does("close", _ => mirror.Dispose());
            handle.Does("listen", order =>
            {
                Handle listener = Make(order);
                IDisposable stop = mirror.OnChange((string)order["path"], change =>
                    listener.Tell(
                        "change",
                        Value.From(new { change.Kind, change.Key, change.Keys, change.Value, change.Previous })));
                listener.Does("close", _ => stop.Dispose());
            });
            return handle;
        }

        private void OfWorld(Handle handle, World world, string user)
        {
            world.Emitted += emitted =>
                handle.Tell("event", new Fields { { "name", emitted.Name }, { "data", emitted.Data } });
            world.Closed += cause => handle.Tell("closed", Program.Describe(cause));
            OfMirror(handle, world).Gives("view", _ => world.View);
            handle.Awaits("command", async order =>
            {
                Value value = await world.CommandAsync((string)order["name"], order["input"]);
                return order["then_view"].As<bool>() ? world.View : value;
            });
            handle.Awaits("query", order => world.QueryAsync((string)order["name"], order["input"]));
            handle.Awaits("meta", _ => world.MetaAsync());
            handle.Awaits("clock", async _ =>
            {
                WorldClock clock = await world.ClockAsync();
                return Value.From(new { clock.Now, clock.Node });
            });
            handle.Gives("turn", _ => new Fields { { "mine", world.IsMyTurn }, { "moves", world.LegalMoves } });
            handle.Completes("pass", _ => world.PassAsync());
            handle.Completes("concede", _ => world.ConcedeAsync());
            handle.Completes("leave", _ => world.LeaveAsync());
            handle.Does("chunks", order =>
            {
                Chunks chunks = world.Chunks();
                Parts.OfChunks(OfMirror(Make(order), chunks), chunks);
            });
            handle.Does("chat", order => Parts.OfChat(Make(order), world.Chat((string)order["name"])));
            handle.Does("feed", order => Parts.OfFeed(Make(order), world.Feed((string)order["name"])));
            handle.Completes("presence", async order =>
            {
                PresenceOptions options = order["options"].Or(new PresenceOptions());
                options.Label = (string)order["name"];
                Presence presence = await world.PresenceAsync(options);
                Parts.OfPresence(Make(order), presence);
            });
            handle.Completes("relay", async order =>
            {
                Relay relay = await world.RelayAsync((string)order["name"]);
                Parts.OfRelay(Make(order), relay);
            });
            handle.Completes("realtime", async order =>
            {
                Realtime<Value> play = await world.RealtimeAsync<Value>();
                Parts.OfRealtime(Make(order), play, user);
            });
        }
    }
}
