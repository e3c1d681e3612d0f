using System;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

namespace Tenure.Driver
{
    /// <summary>The orders for the parts of a world.</summary>
    internal static class Parts
    {
        public static void OfChunks(Handle handle, Chunks chunks)
        {
            handle.Gives("view", _ => chunks.All);
            handle.Does("watch", order => chunks.Watch(order["keys"].As<string[]>()));
            handle.Does(
                "around",
                order =>
                    chunks.Around(
                        (double)order["x"], (double)order["z"], (double)order["radius"], (double)order["size"]));
        }

        public static void OfChat(Handle handle, ChatChannel channel)
        {
            channel.OnMessage(post => handle.Tell("post", Describe(post)));
            channel.Missed += count => handle.Tell("missed", count);
            channel.Removed += seq => handle.Tell("removed", seq);
            handle.Awaits("send", async order => Describe(await channel.SendAsync((string)order["body"])));
            OfPages(handle, "messages", channel.HistoryAsync);
        }

        public static void OfFeed(Handle handle, Feed feed)
        {
            feed.OnEntry(post => handle.Tell("post", Describe(post)));
            feed.Missed += count => handle.Tell("missed", count);
            handle.Awaits("send", async order => Describe(await feed.PostAsync(order["input"])));
            OfPages(handle, "entries", feed.ListAsync);
        }

        public static void OfPresence(Handle handle, Presence presence)
        {
            presence.Entered += row => handle.Tell("enter", row.User);
            presence.Updated += row => handle.Tell("update", row.User);
            presence.Left += row => handle.Tell("leave", row.User);
            presence.Corrected += pose => handle.Tell("corrected", Value.From(pose));
            presence.DisplacedChanged += isDisplaced => handle.Tell("displaced", isDisplaced);
            handle.Does("move", order => presence.Move(order.As<PlayerPose>()));
            handle.Gives("rows", _ => Value.From(presence.Rows.Values.ToDictionary(
                row => row.User,
                row => new { row.Label, row.Appearance, row.Kind, row.Pose, drawn = presence.PoseOf(row) })));
            handle.Does("set_looks", order =>
            {
                PresenceOptions looks = order["options"].As<PresenceOptions>();
                presence.SetLooks(looks.Label, looks.Appearance, looks.Kind);
            });
            handle.Awaits("residents", async _ => Value.From((await presence.ResidentsAsync()).Select(
                each => new { each.Id, each.Owner, each.Label, each.Pose, dormant = each.IsDormant })));
            handle.Completes("leave", _ => presence.LeaveAsync());
        }

        public static void OfRelay(Handle handle, Relay relay)
        {
            relay.Received += message =>
                handle.Tell("message", Value.From(new { message.From, message.Type, message.Data }));
            relay.PeerChanged += peer => handle.Tell("peer", peer.User);
            relay.PeerLeft += user => handle.Tell("left", user);
            handle.Completes("send", order => relay.SendAsync(
                order["input"], (string)order["options"]["type"], order["options"]["to"].As<string[]>()));
            handle.Gives(
                "peers",
                _ =>
                    Value.From(
                        relay.Peers.Values.ToDictionary(
                            peer => peer.User, peer => new { peer.Name, connected = peer.IsConnected })));
        }

        public static void OfRealtime(Handle handle, Realtime<Value> play, string user)
        {
            Func<Value, Value> select = view => view["state"][user]["x"];
            Prediction<long> predicted = play.Predict<long>(select, (x, input, seconds) => x + (long)input["dx"]);
            Interpolation<Value> drawn = play.Interpolate(select);
            predicted.Corrected += correction => handle.Tell("corrected", correction.State);
            handle.Gives(
                "input", order => Value.From(new { seq = play.Send(order["input"]), predicted = predicted.State }));
            handle.Gives(
                "status",
                _ =>
                    Value.From(
                        new { play.Pending, play.Acknowledged, predicted = predicted.State, drawn = drawn.At() }));
        }

        private static void OfPages(
            Handle handle, string itemsKey, Func<long?, long?, int?, CancellationToken, Task<PostPage>> read) =>
            handle.Awaits("history", async order =>
            {
                PostPage page = await read(
                    order["since"].As<long?>(), order["before"].As<long?>(), order["limit"].As<int?>(), default);
                return Value.From(new { more = page.HasMore, page.Missed })
                    .With(itemsKey, Value.From(page.Posts.Select(Describe)));
            });

        private static Value Describe(Post post) =>
            Value.From(
                new { post.Seq, post.User, post.Body, post.Entry, removed = post.IsRemoved ? true : (bool?)null });
    }
}
