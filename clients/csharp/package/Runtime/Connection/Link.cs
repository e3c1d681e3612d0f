using System;
using System.Collections.Generic;
using System.Linq;

namespace Tenure
{
    /// <summary>
    /// One socket to one gateway. It pairs replies with requests, and ends itself when the gateway falls silent.
    /// </summary>
    internal sealed class Link
    {
        /// <summary>Room for the id, op and stream that are added to a request's fields.</summary>
        public const int EnvelopeBytes = 128;

        private const int FrameTooLarge = 1009, UserDeleted = 4001, UserKicked = 4002, UserBanned = 4003;

        private readonly Connection connection;
        private readonly Settings settings;
        private readonly double patience;
        private readonly Action<Link> opened;
        private readonly Action<Link> dropped;
        private readonly Dictionary<long, Request> unanswered = new Dictionary<long, Request>();
        private readonly Dictionary<long, Action<Frame>> subscribers = new Dictionary<long, Action<Frame>>();
        private readonly Pieces pieces;
        private readonly Silence silence;
        private readonly Alarm watchdog, linger;
        private ISocket socket;
        private bool isOpen, hasEnded, hasHeard, hasPong, isProbing;
        private long lastId;
        private int silentRounds;

        /// <summary>
        /// It ends after a silence of <c>patience</c>. <c>dropped</c> may be null. Throws if no socket can be opened.
        /// </summary>
        public Link(Connection connection, string url, double patience, Action<Link> opened, Action<Link> dropped)
        {
            this.connection = connection;
            this.opened = opened;
            this.dropped = dropped;
            this.patience = NextPatience = patience;
            settings = connection.Settings;
            Url = url;
            pieces = new Pieces(time => connection.Transferred(this, time));
            silence = new Silence(connection.Loop, settings.SilenceTimeout);
            socket = settings.OpenSocket(new Uri(url), new Inlet(this, connection.Loop, settings.MaxUnreadBytes));
            watchdog = new Alarm(connection.Loop, CountRound).Set(settings.PingInterval);
            linger = new Alarm(connection.Loop, () => CloseSocket(false));
        }

        public string Url { get; }

        /// <summary>The silence that the next link should put up with.</summary>
        public double NextPatience { get; private set; }

        /// <summary>
        /// Calls <paramref name="done"/> once, and never from inside this call. Returns the request's id.
        /// </summary>
        public long Ask(string op, Value fields, Action<Outcome> done)
        {
            long id = ++lastId;
            if (!isOpen)
            {
                connection.Loop.Defer(
                    () => done(Outcome.Failure(new TenureException(ErrorCodes.Disconnected, $"{Url} is closed"))));
                return id;
            }
            // The gateway answers these by itself, so they measure the round trip.
            double sentAt = op == "ping" || op == "hello" ? connection.Loop.Now : double.NaN;
            unanswered[id] = new Request { Done = done, Bytes = Send(op, fields, id), SentAt = sentAt };
            silence.Asked();
            return id;
        }

        /// <summary>For an operation that is answered only if it fails.</summary>
        public void Tell(string op, Value fields)
        {
            if (isOpen) Send(op, fields, 0);
        }

        /// <summary>Returns what ends the subscription.</summary>
        public Action Subscribe(string op, Value fields, Action<Outcome> done, Action<Frame> push)
        {
            long sub = 0;
            sub = Ask(op, fields, outcome =>
            {
                if (outcome.Error != null ? subscribers.Remove(sub) : subscribers.ContainsKey(sub)) done(outcome);
            });
            subscribers[sub] = push;
            return () =>
            {
                if (subscribers.Remove(sub)) Ask("unsubscribe", new Fields { { "sub", sub } }, _ => { });
            };
        }

        public void Ping() => Ask("ping", Value.Missing, outcome =>
        {
            if (outcome.Error != null) return;
            hasPong = true;
            NextPatience = settings.SilenceTimeout;
            connection.Pinged(this, outcome.Result["ready"].IsTrue);
        });

        /// <summary>From now on, it probes the gateway as soon as traffic is overdue.</summary>
        public void Watch(Action<double> suspected, Action cleared) => silence.Start(Probe, suspected, cleared);

        public void End(string why, bool politely = false)
        {
            CloseSocket(politely && isOpen);
            if (!hasEnded) Finish(why);
        }

        /// <summary>
        /// Ends, but closes the socket only later, or at <see cref="End"/>. A gateway that is alive after all would
        /// take a close for a drop, which costs seats unless the next link has taken them over.
        /// </summary>
        public void Leave(string why)
        {
            linger.Set(settings.SilenceTimeout);
            Finish(why);
        }

        public void Opened()
        {
            if (hasEnded || isOpen) return;
            isOpen = true;
            silentRounds = 0;
            Transmit(new ArraySegment<byte>(Pieces.Request));
            opened(this);
        }

        public void Received(byte[] bytes, int length)
        {
            if (!isOpen) return;
            silentRounds = 0;
            hasHeard = true;
            try
            {
                if (pieces.Take(ref bytes, ref length, connection.Loop.Now))
                {
                    connection.Frame.Load(bytes, length);
                    Dispatch(connection.Frame);
                }
            }
            catch (FormatException fault)
            {
                End($"a frame cannot be read: {fault.Message}");
            }
            silence.Heard(unanswered.Count > 0 || pieces.IsUnfinished);
        }

        public void Closed(int code, string reason)
        {
            if (code == FrameTooLarge) FailLargest();
            if (code == UserDeleted) connection.Close(new TenureException(ErrorCodes.Unauthenticated, reason));
            if (code == UserKicked)
                connection.Close(TenureException.Dismissal(ErrorCodes.Kicked, "the user has been kicked", reason));
            if (code == UserBanned)
                connection.Close(TenureException.Dismissal(ErrorCodes.Banned, "the user is banned", reason));
            End($"the socket closed with code {code} {reason}".Trim());
        }

        private int Send(string op, Value fields, long id)
        {
            Packer packer = connection.Packer;
            packer.Clear();
            packer.WriteHead(ValueKind.Map, fields.Count + (id > 0 ? 2 : 1));
            if (id > 0) packer.WriteEntry("id", id);
            packer.WriteEntry("op", op);
            packer.WriteEntries(fields);
            Transmit(packer.Written);
            return packer.Length;
        }

        private void Transmit(ArraySegment<byte> message)
        {
            try
            {
                socket.Send(message);
            }
            catch (Exception fault)
            {
                EndLater($"the socket cannot send: {fault.Message}");
            }
        }

        private void EndLater(string why) => connection.Loop.Post(() => End(why));

        private void CloseSocket(bool politely)
        {
            ISocket last = socket;
            socket = null;
            isOpen = false;
            linger.Clear();
            try
            {
                last?.Close(politely);
            }
            catch (Exception fault)
            {
                connection.Loop.Rethrow(fault);
            }
        }

        private void Finish(string why)
        {
            isOpen = false;
            hasEnded = true;
            watchdog.Clear();
            silence.Stop();
            var error = new TenureException(ErrorCodes.Disconnected, $"{Url}: {why}");
            if (!connection.Lost(this, error)) dropped?.Invoke(this);
            foreach (long id in unanswered.Keys.OrderBy(each => each).ToArray()) Answer(id, Outcome.Failure(error));
        }

        // Rounds are counted, not timed, so that a game that was paused does not blame the gateway.
        private void CountRound()
        {
            if (silentRounds++ * settings.PingInterval < patience)
            {
                watchdog.Set(settings.PingInterval);
                if (isOpen) Ping();
                return;
            }
            // Silence in a long message, or behind a link's first requests, may only mean that the link is slow. With
            // no more patience, each new link would end at the same place.
            if (pieces.IsUnfinished || (hasHeard && !hasPong))
                NextPatience = Math.Min(2 * patience, Math.Max(settings.Timeout, settings.SilenceTimeout));
            End($"no answer came within {patience} ms");
        }

        // Not Ping: a failover is probed several times, and its unready answers must not add up.
        private void Probe()
        {
            if (!isProbing) Ask("ping", Value.Missing, _ => isProbing = false);
            isProbing = true;
        }

        private void Dispatch(Frame frame)
        {
            Value sub = frame["sub"];
            if (sub.IsNumber)
            {
                silence.Pushed();
                if (!subscribers.TryGetValue(sub.Long, out Action<Frame> subscriber)) return;
                if (frame.Event == "closed") subscribers.Remove(sub.Long);
                subscriber(frame);
                return;
            }
            Value id = frame["id"], fault = frame["error"];
            TenureException error = fault.Exists
                ? new TenureException(
                    fault["code"].Text ?? ErrorCodes.Internal, fault["message"].Text ?? "", fault["reason"].Text)
                : null;
            if (id.IsNumber) Answer(id.Long, new Outcome(frame["result"], error));
            if (error != null) connection.Failed(this, error, isOrphan: !id.IsNumber);
        }

        private void Answer(long id, Outcome outcome)
        {
            if (!unanswered.TryGetValue(id, out Request request)) return;
            unanswered.Remove(id);
            if (!double.IsNaN(request.SentAt)) silence.Measured(connection.Loop.Now - request.SentAt);
            request.Done(outcome);
        }

        // Sent again, it would end every connection.
        private void FailLargest()
        {
            if (unanswered.Count == 0) return;
            KeyValuePair<long, Request> largest = unanswered.OrderByDescending(each => each.Value.Bytes).First();
            string message = $"a request of {largest.Value.Bytes} bytes is over the server's limits.frame_bytes";
            Answer(largest.Key, Outcome.Failure(new TenureException(ErrorCodes.TooLarge, message)));
        }

        private struct Request
        {
            public Action<Outcome> Done;
            public int Bytes;
            public double SentAt;
        }
    }
}
