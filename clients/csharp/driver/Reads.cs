using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;

namespace Tenure.Driver
{
    /// <summary>The orders for what a client looks up outside any world.</summary>
    internal static class Reads
    {
        public static void OfListings(Handle handle, TenureClient client)
        {
            handle.Awaits("list", order => DescribeAsync(
                client.ListAsync(Game(order), order["options"].As<WorldFilter>(), Limit(order), Cursor(order))));
            handle.Awaits("browse", order => DescribeAsync(
                client.BrowseAsync(Game(order), order["options"].As<WorldFilter>(), Limit(order), Cursor(order))));
            handle.Awaits("new_code", async order => (Value)await client.NewJoinCodeAsync(Game(order)));
        }

        public static void OfBoards(Handle handle, TenureClient client)
        {
            handle.Awaits("top", async order =>
            {
                BoardPage page = await Board(client, order).TopAsync(
                    Limit(order), order["offset"].As<int?>(), (string)order["around"], order["seasons_ago"].As<int?>());
                return WithTable(Value.From(new { entries = page.Places.Select(Describe) }), page);
            });
            handle.Awaits("rank", async order =>
            {
                BoardPage page =
                    await Board(client, order).RankAsync((string)order["user"], order["seasons_ago"].As<int?>());
                return WithTable(page.Places.Count > 0 ? Describe(page.Places[0]) : Value.EmptyMap, page);
            });
        }

        public static void OfPlayer(Handle handle, TenureClient client)
        {
            handle.Awaits("sessions", async order =>
                Value.From((await client.SessionsAsync(Game(order))).Select(seat => new { seat.Game, seat.World })));
            handle.Awaits("profile", order => client.Profile(Game(order)).GetAsync());
            handle.Awaits("stats", order => client.Profile(Game(order)).StatsAsync((string)order["user"]));
            handle.Completes("delete_profile", order => client.Profile(Game(order)).DeleteAsync());
        }

        public static Value Describe(IEnumerable<Listing> worlds) => Value.From(worlds.Select(each => new
        {
            each.World,
            each.Status,
            each.Mode,
            each.Label,
            each.Tags,
            each.Slots,
            member_count = each.MemberCount,
            locked = each.IsLocked ? true : (bool?)null,
            created_at = each.CreatedAt,
            updated_at = each.UpdatedAt,
        }));

        private static string Game(Value order) => (string)order["game"];

        private static int? Limit(Value order) => order["limit"].As<int?>();

        private static string Cursor(Value order) => (string)order["cursor"];

        private static Leaderboard Board(TenureClient client, Value order) =>
            client.Leaderboard(Game(order), (string)order["name"], (string)order["world"], (string)order["scope"]);

        private static async Task<Value> DescribeAsync(Task<ListingPage> reading)
        {
            ListingPage page = await reading;
            return Value.From(new { worlds = Describe(page.Worlds), page.Cursor });
        }

        private static Value Describe(Place place) => Value.From(new { place.Rank, place.User, value = place.Score });

        private static Value WithTable(Value fields, BoardPage page) => fields
            .With("total", page.Total)
            .With("season", page.Season.HasValue ? Describe(page.Season.Value) : Value.Missing);

        private static Value Describe(Season season) =>
            Value.From(new { starts_at = season.StartsAt, ends_at = season.EndsAt, final = season.IsFinal });
    }
}
