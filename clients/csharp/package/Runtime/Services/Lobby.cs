using System.Collections.Generic;
using System.Linq;

namespace Tenure
{
    /// <summary>
    /// A live list of a game's public worlds, by world id: <c>lobby.OnValue&lt;Listing&gt;("*", ...)</c>.
    /// </summary>
    public sealed class Lobby : Mirror
    {
        private readonly Subscription subscription;
        private Call<Lobby> opening;

        static Lobby() { Converters.Register(fields => new Listing(fields)); }

        internal Lobby(Connection connection, Value fields) : base(connection)
        {
            subscription = new Subscription(connection, "lobby.subscribe", () => fields, Receive, End);
        }

        /// <summary>The game has more worlds than one snapshot holds.</summary>
        public bool IsTruncated { get; private set; }

        /// <summary>A new list, with the latest updated first.</summary>
        public IReadOnlyList<Listing> Worlds =>
            Tree.ToArray(each => new Listing(each)).OrderByDescending(each => each.UpdatedAt).ToArray();

        internal void Open(Call<Lobby> call)
        {
            opening = call;
            subscription.Open();
            call.Abandon = End;
            Deadline.Limit(Connection, call, "lobby.subscribe");
        }

        internal override void End(TenureException cause)
        {
            if (ClosedBy != null) return;
            subscription.Close();
            MarkClosed(cause, isReported: opening == null);
            opening?.Fail(cause);
        }

        private static string IdOf(Value listing) => listing["world"].Text ?? "";

        private void Receive(Frame frame)
        {
            if (frame.Event == "upsert")
            {
                Value entry = frame["entry"];
                Show(Tree.With(IdOf(entry), entry));
            }
            else if (frame.Event == "remove")
            {
                Show(Tree.With(frame["world"].Text ?? "", Value.Missing));
            }
            else if (frame.Event == "snapshot")
            {
                IsTruncated = frame["truncated"].IsTrue;
                Value worlds = frame["worlds"];
                Show(Value.MapOf(worlds.ToArray(IdOf), worlds.ToArray(each => each)));
                opening?.Succeed(this);
                opening = null;
            }
        }
    }

    /// <summary>A public world, as a server browser shows it. Times are in milliseconds since 1970.</summary>
    public readonly struct Listing
    {
        private readonly Value fields;

        internal Listing(Value fields) { this.fields = fields; }

        public string World => fields["world"].Text;

        /// <summary><c>running</c>, or <c>open</c> once its last member has left.</summary>
        public string Status => fields["status"].Text;

        public string Mode => fields["mode"].Text;
        public string Label => fields["label"].Text;
        public IReadOnlyList<string> Tags => fields["tags"].ToArray(tag => tag.Text);
        public int MemberCount => (int)fields["member_count"].Long;
        public int Slots => (int)fields["slots"].Long;

        /// <summary>Its match has started or its round has closed, so nobody new can join.</summary>
        public bool IsLocked => fields["locked"].IsTrue;

        public long CreatedAt => fields["created_at"].Long;
        public long UpdatedAt => fields["updated_at"].Long;
    }

    public sealed class ListingPage
    {
        internal ListingPage(Value page)
        {
            Worlds = page["worlds"].ToArray(each => new Listing(each));
            Cursor = page["cursor"].Text;
        }

        public IReadOnlyList<Listing> Worlds { get; }

        /// <summary>Gives the next page. Only null marks the end.</summary>
        public string Cursor { get; }
    }

    /// <summary>A user's stay in a world of a game with <c>sessions</c>.</summary>
    public readonly struct Seat
    {
        private readonly Value fields;

        internal Seat(Value fields) { this.fields = fields; }

        public string Session => fields["session"].Text;
        public string Game => fields["game"].Text;
        public string World => fields["world"].Text;
        public long JoinedAt => fields["joined_at"].Long;
    }
}
