using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

namespace Tenure
{
    /// <summary>One world as one user has it: a mirror of their view, and the way to all else in the world.</summary>
    public sealed class World : Mirror
    {
        private readonly Value actor;
        private readonly WriteStream stream;
        private readonly Replies replies;
        private readonly Steps steps;
        private readonly Listeners<GameEvent> events;
        private readonly Dictionary<string, ChatChannel> channels = new Dictionary<string, ChatChannel>();
        private readonly Dictionary<string, Feed> feeds = new Dictionary<string, Feed>();
        private Action<TenureException> opened;
        private WorldClock clock;

        /// <summary>Why the rules have kicked this user, once they have.</summary>
        private TenureException kick;

        /// <summary>Steps that follow the snapshot at once wait for the game to add listeners.</summary>
        private Queue<Step> early = new Queue<Step>();

        internal World(Connection connection, string id, bool isNew, Value subscription) : base(connection)
        {
            Id = id;
            IsNew = isNew;
            actor = new Fields { { "world", id } };
            stream = new WriteStream(connection, "world.command", actor);
            replies = new Replies(connection);
            steps = new Steps(connection, "world.subscribe", subscription.Merged(actor), Receive, End);
            events = new Listeners<GameEvent>(connection.Loop);
            StepListeners = new Listeners<Step>(connection.Loop);
            Parts = new Listeners<TenureException>(connection.Loop);
        }

        /// <summary>Any event of the rules, after the changes of its step.</summary>
        public event Action<GameEvent> Emitted { add => events.Add(value); remove => events.Remove(value); }

        public string Id { get; }

        /// <summary>What the join said: the user is new to the game's profiles, or else to this world.</summary>
        public bool IsNew { get; }

        /// <summary>The step that the mirror shows.</summary>
        public long Seq { get; private set; } = -1;

        /// <summary>In a game with <c>sessions</c>, the id of this stay.</summary>
        public string Session => steps.Session;

        /// <summary>
        /// All that the user sees: <c>members</c>, <c>state</c>, <c>player</c>, and such parts as <c>match</c> and
        /// <c>result</c>.
        /// </summary>
        public Value View => Tree;

        public Value State => Tree["state"];
        public Value Player => Tree["player"];
        public Value Members => Tree["members"];
        public Value LegalMoves => Tree["legal_moves"];

        /// <summary>Whether a match waits for this user to act.</summary>
        public bool IsMyTurn
        {
            get
            {
                Value match = Tree["match"];
                return match["phase"] == "active" && !match["paused"].IsTrue
                    && match["awaiting"].Items.Contains(Connection.User);
            }
        }

        internal Listeners<Step> StepListeners { get; }

        /// <summary>What closes with the world.</summary>
        internal Listeners<TenureException> Parts { get; }

        /// <summary>The last step that had a snapshot or a patch.</summary>
        internal Step Stamp { get; private set; }

        /// <summary>Runs a command once, after those made before it, and gives what the rules return.</summary>
        /// <param name="name">One of the game's commands.</param>
        /// <param name="input">
        /// A <see cref="Value"/>, or what <see cref="Value.From"/> takes. It is copied at once.
        /// </param>
        /// <param name="cancellation">
        /// Stops the waiting and the retries. A command that has been sent may still run.
        /// </param>
        /// <exception cref="TenureException">
        /// With the code <c>refused</c> and the game's reason, if the rules say no.
        /// </exception>
        public Task<T> CommandAsync<T>(string name, object input = null, CancellationToken cancellation = default)
        {
            Value fields =
                new Fields { { "command", name }, { "input", input == null ? Value.Missing : Value.From(input) } };
            return Call.Start<T>(Connection.Loop, call =>
            {
                CheckOpen();
                call.Abandon = stream.Submit(
                    fields,
                    outcome => replies.Hold(outcome, () => call.Finish(outcome, result => result["value"].As<T>())));
            }, cancellation);
        }

        public Task<Value> CommandAsync(string name, object input = null, CancellationToken cancellation = default) =>
            CommandAsync<Value>(name, input, cancellation);

        /// <summary>Runs one of the game's queries, which changes nothing, after the commands made before it.</summary>
        public Task<T> QueryAsync<T>(string name, object input = null, CancellationToken cancellation = default) =>
            ClosedBy != null ? Task.FromException<T>(ClosedBy) : Query<T>(Connection, Id, name, input, cancellation);

        public Task<Value> QueryAsync(string name, object input = null, CancellationToken cancellation = default) =>
            QueryAsync<Value>(name, input, cancellation);

        /// <summary>Listens for one of the game's events, until the result is disposed.</summary>
        public IDisposable OnEvent<T>(string name, Action<T> listener) => events.Add(emitted =>
        {
            if (emitted.Name == name) listener(emitted.Data.As<T>());
        });

        public Task PassAsync(CancellationToken cancellation = default) =>
            CommandAsync("engine.pass", null, cancellation);

        public Task ConcedeAsync(CancellationToken cancellation = default) =>
            CommandAsync("engine.concede", null, cancellation);

        public Task<Value> MetaAsync(CancellationToken cancellation = default) =>
            Connection.Read("world.meta", actor, meta => meta, cancellation);

        public ChatChannel Chat(string channel)
        {
            CheckOpen();
            return channels.TryGetValue(channel, out ChatChannel known)
                ? known
                : channels[channel] = new ChatChannel(this, channel);
        }

        public Feed Feed(string action)
        {
            CheckOpen();
            return feeds.TryGetValue(action, out Feed known) ? known : feeds[action] = new Feed(this, action);
        }

        /// <summary>A new mirror of chunks, which is empty until it is told which to watch.</summary>
        public Chunks Chunks()
        {
            CheckOpen();
            return new Chunks(this);
        }

        /// <summary>Enters the world's presence, and completes once the player has been placed.</summary>
        public Task<Presence> PresenceAsync(PresenceOptions options = null, CancellationToken cancellation = default) =>
            OpenPart<Presence>(call => new Presence(this, options ?? new PresenceOptions()).Open(call), cancellation);

        /// <summary>Messages between members that the rules never see. Completes once the peers are known.</summary>
        public Task<Relay> RelayAsync(string name = null, CancellationToken cancellation = default) =>
            OpenPart<Relay>(call => new Relay(this, name).Open(call), cancellation);

        /// <summary>The world's time, kept in step from now on.</summary>
        public Task<WorldClock> ClockAsync(CancellationToken cancellation = default) =>
            WithClock(() => clock, cancellation);

        /// <summary>Inputs, prediction and interpolation, for a game with a <c>timestep</c>.</summary>
        /// <param name="delay">
        /// How far behind the arriving frames others are drawn: by default, twice <c>patch_ms</c>.
        /// </param>
        /// <param name="cancellation">Stops the waiting for the world's time.</param>
        public Task<Realtime<TInput>> RealtimeAsync<TInput>(
            TimeSpan? delay = null, CancellationToken cancellation = default) =>
            WithClock(() => new Realtime<TInput>(this, clock, delay), cancellation);

        /// <summary>Leaves the world, after the calls that have been made.</summary>
        public Task LeaveAsync(CancellationToken cancellation = default) =>
            Connection.Hold<bool>("world.leave", actor, (call, turn) =>
            {
                Connection.WriteOnce(call, turn, "world.leave", actor, _ =>
                {
                    // Before the next turn, or a later join would find this mirror in its seat.
                    Dispose();
                    call.Succeed(true);
                });
            }, cancellation);

        internal static Task<T> Query<T>(
            Connection connection, string world, string name, object input, CancellationToken cancellation)
        {
            Value fields = new Fields
            {
                { "input", input == null ? Value.Missing : Value.From(input) },
                { "query", name },
                { "world", world },
            };
            return connection.Read("world.query", fields, result => result["value"].As<T>(), cancellation);
        }

        /// <summary>
        /// Tells once that the state is here, or why it will not come. It keeps to the client's timeout.
        /// </summary>
        internal void Open(Action<TenureException> done)
        {
            steps.Open();
            var deadline = new Deadline(Connection, () => End(Deadline.ErrorOf(Connection, "world.subscribe", null)));
            opened = error =>
            {
                opened = null;
                deadline.Clear();
                done(error);
            };
        }

        internal void CheckOpen()
        {
            Connection.Loop.CheckThread();
            if (ClosedBy != null) throw ClosedBy;
        }

        internal override void End(TenureException cause)
        {
            if (ClosedBy == null && cause.Code != ErrorCodes.Closed) CatchUp();
            if (ClosedBy != null) return;
            if (cause.Code == ErrorCodes.NotMember) cause = kick ?? cause;
            steps.Close();
            MarkClosed(cause, isReported: opened == null);
            Parts.Call(TenureException.Closed($"the world \"{Id}\" is no longer followed"));
            replies.Shown(long.MaxValue);
            opened?.Invoke(cause);
        }

        /// <summary>Opens a part of the world after the commands before it, and before a later leave.</summary>
        private Task<T> OpenPart<T>(Action<Call<T>> open, CancellationToken cancellation) =>
            Connection.InTurn<T>("world.subscribe", actor, call =>
            {
                CheckOpen();
                open(call);
            }, cancellation);

        private Task<T> WithClock<T>(Func<T> make, CancellationToken cancellation) =>
            Call.Start<T>(Connection.Loop, call =>
            {
                CheckOpen();
                clock = clock ?? new WorldClock(this);
                clock.WhenKnown(error =>
                {
                    if (error != null) call.Fail(error);
                    else call.Continue(() => call.Succeed(make()));
                });
            }, cancellation);

        private void Receive(Step step)
        {
            if (opened != null)
            {
                Show(step);
                opened?.Invoke(null);
                Connection.Loop.Post(CatchUp);
            }
            else if (early != null)
            {
                early.Enqueue(step);
            }
            else
            {
                Show(step);
            }
        }

        private void CatchUp()
        {
            while (early?.Count > 0) Show(early.Dequeue());
            early = null;
        }

        private void Show(Step step)
        {
            if (ClosedBy != null) return;
            if (step.Seq < Seq) replies.GoBack();
            Seq = step.Seq;
            if (step.HasState) Stamp = step;
            StepListeners.Call(step);
            Show(step.View);
            for (int i = 0; i < step.Events?.Count; i++) Emit(step.Events[i]);
            replies.Shown(step.Seq);
        }

        private void Emit(GameEvent emitted)
        {
            if (emitted.Name == "engine.kicked")
                kick = TenureException.Dismissal(
                    ErrorCodes.NotMember, $"the world \"{Id}\" has kicked the user", emitted.Data["reason"].Text);
            events.Call(emitted);
        }
    }
}
